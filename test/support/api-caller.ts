/** Calls the API over real HTTP. A body that is a string, bytes or a form goes as it is; any other as JSON. */
export function apiCaller(baseUrl: () => string, key: string | null) {
  const call = async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
    const binary = body instanceof FormData || body instanceof Uint8Array;
    const response = await fetch(baseUrl() + path, {
      method,
      redirect: 'manual',
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && !binary && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body === undefined || binary || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = text && /json/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, bytes, text, body: isJson ? JSON.parse(text) : null };
  };
  /** These give the answer's body, and throw unless it is a success. */
  const expectingSuccess =
    (method: string) => async (path: string, body?: unknown, headers?: Record<string, string>) => {
      const response = await call(method, path, body, headers);
      if (response.status >= 300) throw new Error(`${method} ${path} answered ${response.status}: ${response.text}`);
      return response.body;
    };
  return {
    call,
    get: expectingSuccess('GET'),
    post: expectingSuccess('POST'),
    put: expectingSuccess('PUT'),
    patch: expectingSuccess('PATCH'),
    delete: expectingSuccess('DELETE'),
  };
}
