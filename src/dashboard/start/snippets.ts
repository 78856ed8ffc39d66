import { shellWord } from '../ui/format.js';

export const curlLine = `curl ${shellWord(`${location.origin}/v1/jobs?wait=30`)} \\
  -H "Authorization: Bearer $PAPERHOOK_API_KEY" \\
  -d '{"tool": "render", "options": {"html": "<h1>Invoice 1042</h1>"}}'`;

export const verifier = `// npm install standardwebhooks
// WEBHOOK_SECRET=whsec_... node receiver.mjs
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const webhook = new Webhook(process.env.WEBHOOK_SECRET);

createServer(async (request, response) => {
  try {
    const event = webhook.verify(await text(request), request.headers);
    console.log(event.type, event.data);
    response.writeHead(204).end();
  } catch (error) {
    response.writeHead(401).end(error.message);
  }
}).listen(process.env.PORT ?? 3000);`;
