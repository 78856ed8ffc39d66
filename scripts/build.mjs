import { buildServer } from './build-server.mjs';
import { buildWeb } from './build-web.mjs';

await buildServer();
await buildWeb();
