// Receives one verified webhook on this machine, and saves the PDF that it announces.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Paperhook, verifyWebhook } from 'paperhook/client';

const paperhook = new Paperhook({ url: process.env.PAPERHOOK_URL, apiKey: process.env.PAPERHOOK_API_KEY });

const receiver = createServer().listen(0, '127.0.0.1');
await once(receiver, 'listening');

const url = `http://127.0.0.1:${receiver.address().port}/hook`;
const endpoint = await paperhook.webhooks.create({ url, events: ['job.*'] }).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
console.log(`Registered ${url}`);

receiver.on('request', async (request, response) => {
  // The signature covers the raw bytes. This throws unless Paperhook signed them in the last five minutes.
  const event = verifyWebhook({ secret: endpoint.secret, headers: request.headers, body: await buffer(request) });
  response.end();
  console.log(`Verified ${event.type} for ${event.data.id}`);

  const job = await paperhook.jobs.get(event.data.id);
  if (job.status === 'succeeded') {
    await writeFile('hello.pdf', (await paperhook.download(job.outputs[0])).body);
    console.log('Saved hello.pdf');
  } else console.error(job.error.message);
  await paperhook.webhooks.delete(endpoint.id);
  receiver.close();
});

await paperhook.jobs.create({ tool: 'render', options: { html: '<h1>Hello from Paperhook</h1>' } });
