import { type IncomingMessage, request } from 'node:http';

async function encode(body: unknown): Promise<{ content?: Uint8Array; type?: string | null }> {
  if (body === undefined || body instanceof Uint8Array) return { content: body };
  if (body instanceof FormData) {
    const form = new Response(body);
    return { content: Buffer.from(await form.arrayBuffer()), type: form.headers.get('content-type') };
  }
  return { content: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)), type: 'application/json' };
}

/** Calls the API over real HTTP. A body that is a string, bytes or a form goes as it is; any other as JSON. */
export function apiCaller(baseUrl: () => string, key: string | null) {
  const call = async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
    const { content, type } = await encode(body);
    const allHeaders = {
      'user-agent': 'node',
      ...(key && { authorization: `Bearer ${key}` }),
      ...(type && { 'content-type': type }),
      ...(content && { 'content-length': content.length }),
      ...headers,
    };
    // `fetch` would take more CPU than the server does to answer.
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(baseUrl() + path, { method, headers: allHeaders }, resolve)
        .on('error', reject)
        .end(content);
    });
    const bytes = Buffer.concat(await response.toArray());
    const text = bytes.toString();
    const isJson = text && /json/.test(response.headers['content-type'] ?? '');
    return {
      status: response.statusCode,
      headers: new Headers(
        Object.entries(response.headersDistinct).flatMap(([name, values]) => values.map((value) => [name, value])),
      ),
      bytes,
      text,
      body: isJson ? JSON.parse(text) : null,
    };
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
