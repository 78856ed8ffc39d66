export interface S3Address {
  bucket: string;
  /** Empty, or ends in a slash. */
  prefix: string;
  region: string | undefined;
  endpoint: string | undefined;
  credentials: { accessKeyId: string; secretAccessKey: string } | undefined;
}

const PARAMETERS = ['region', 'endpoint'];

/** Reads `s3://[KEY:SECRET@]BUCKET[/PREFIX][?region=…&endpoint=…]`. Null for anything else. */
export function readS3Address(text: string): S3Address | null {
  try {
    const { protocol, username, password, hostname, port, pathname, searchParams, hash } = new URL(text);
    const endpoint = searchParams.get('endpoint') ?? undefined;
    const prefix = decodeURIComponent(pathname).replace(/^\/+|\/+$/g, '');
    // A port, a fragment or an @ further on is what a secret with an unescaped character looks like.
    if (protocol !== 's3:' || !hostname || port || hash || pathname.includes('@') || !username !== !password)
      return null;
    if ([...searchParams.keys()].some((name) => !PARAMETERS.includes(name))) return null;
    if (endpoint !== undefined && !/^https?:$/.test(new URL(endpoint).protocol)) return null;
    return {
      bucket: hostname,
      prefix: prefix && `${prefix}/`,
      // Other servers mostly ignore the region, but the signature needs one.
      region: searchParams.get('region') ?? (endpoint && 'us-east-1'),
      endpoint,
      credentials: username
        ? { accessKeyId: decodeURIComponent(username), secretAccessKey: decodeURIComponent(password) }
        : undefined,
    };
  } catch {
    return null;
  }
}
