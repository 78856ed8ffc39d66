import { failOver, READ_ONLY, SILENT } from './fail-over.mjs';
import { OWN_TYPES } from './start-receivers.mjs';

/** Jobs are sent in a long life and the one after it. A browser in every life would take most of the run's time. */
const LIVES_PER_LONG_ONE = 5;
/** For a full disk, a crash of PostgreSQL and each kind of failover. A shorter run still has one of each. */
const LIVES_PER_OUTAGE = 10;
/** Out of step with the outages, so that a long run meets each of them with the hogging account and without. */
const HOG = { every: 11, lives: 3 };
/** How many lives' events may be on their way at once. */
const MOST_LIVES_BEHIND = 5;
/** Less than the 120 s for which each of the hogging account's renders could hold a slot. */
const STALLED = 100_000;
const MOST_PROBES = 300;

/** Spreads the events over the server's lives. Each ends in a kill, and some meet another fault first. */
export async function causeFaults(run, { events, kills }) {
  const { client, disk, hog, load, postgres, receivers, say, server, tally } = run;
  const random = run.random('faults');
  const arrived = () => receivers.reduce((sum, { accepted }) => sum + accepted.size, 0);
  const perEvent = OWN_TYPES.flatMap((type) => receivers.filter(({ wants }) => wants(type))).length / OWN_TYPES.length;
  const startedAt = Date.now();
  let left = events;

  for (let life = 0; life < kills; life += 1) {
    const share = Math.ceil(left / (kills - life));
    const isTurnOf = (offset) => life % LIVES_PER_OUTAGE === Math.min(offset, kills - 1);
    await client.get('/readyz');
    if (life % HOG.every === 0) await hog.begin();
    if (life % HOG.every === HOG.lives) await hog.end();
    // Without this wait the faults would be over long before most deliveries.
    await untilArrived(run, arrived, perEvent * (events - left - MOST_LIVES_BEHIND * share));
    // A short life is killed while its browser starts. A long one sees a job through, so its faults meet it at work.
    const isLong = life % LIVES_PER_LONG_ONE === 0;
    if (isLong) await untilRendered(run);
    if (life % LIVES_PER_LONG_ONE < 2) load.work();

    if (isLong) {
      await load.render();
      await client.pause(random(60));
      server.killBrowser();
    }
    const calls = load.publish(share);
    left -= share;
    const duringPublishing = async (fault) => {
      await calls[random(calls.length || 1)];
      await fault();
      await untilRendered(run);
      load.work();
    };
    if (disk.fill && isTurnOf(1)) await fillDisk(run, { restart: life % (2 * LIVES_PER_OUTAGE) < LIVES_PER_OUTAGE });
    if (postgres && isTurnOf(2)) await duringPublishing(() => restartPostgres(run, random(1500)));
    if (postgres && isTurnOf(4)) await duringPublishing(() => failOver(run, SILENT));
    if (postgres && isTurnOf(7)) await duringPublishing(() => failOver(run, READ_ONLY));

    // At the moment when a job ends, or somewhere in the middle of publishing.
    if (isLong) await untilRendered(run);
    else await Promise.resolve(calls[random(calls.length || 1)]).then(() => client.pause(random(100)));
    await restart(run);
    if ((life + 1) % 10 === 0) {
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      say(`  ${life + 1} of ${kills} kills in ${seconds} s: ${load.events.size} events, ${arrived()} deliveries`);
    }
  }
  tally.count('Deliveries arrived before the last kill', arrived());
  load.publish(left);
  load.work();
}

/** Gives up when nothing arrives any more, so that a loss ends in the checks, which name it. */
async function untilArrived({ client, tally }, arrived, count) {
  for (let [seen, seenAt] = [arrived(), Date.now()]; seen < count; await client.pause(20)) {
    if (arrived() > seen) [seen, seenAt] = [arrived(), Date.now()];
    else if (Date.now() - seenAt > STALLED) return tally.problem('Deliveries stood still', seen);
  }
}

async function restart({ server, tally }, between = () => {}) {
  await server.kill();
  if (server.died) throw server.died;
  tally.count('Server kills');
  between();
  await server.start();
}

async function restartPostgres({ client, postgres, tally }, pause) {
  await postgres.crash();
  await client.pause(pause);
  await postgres.start();
  tally.count('PostgreSQL crashes');
}

async function untilRendered({ client, load, tally }) {
  const startedAt = Date.now();
  const id = await load.render();
  while ((await client.get(`/v1/jobs/${id}?wait=10`)).finished_at === null) {
    if (Date.now() - startedAt > STALLED) throw new Error(`The render ${id} has not ended after ${STALLED / 1000} s`);
  }
  tally.most('Longest wait for a render, in s', Math.ceil((Date.now() - startedAt) / 1000));
}

/** The server must refuse with 503, stay up, and take work again once there is room, with nobody restarting it. */
async function fillDisk(run, { restart: restartWhileFull }) {
  const { client, disk, load, postgres, tally } = run;
  await load.render();
  disk.fill();
  tally.count('Full disks');
  load.work();
  await untilRefused(run);
  await client.pause(1000);
  // Without PostgreSQL, which a full disk may have stopped, a start is refused for that reason.
  if (restartWhileFull && (!postgres || (await client.callOnce('GET', '/readyz'))?.status === 200)) {
    await restart(run, disk.fill);
    tally.count('Starts on a full disk');
    await untilRefused(run);
  }
  disk.free();
  // PostgreSQL may have given up, or be about to. Starting it again is its supervisor's part, which falls to us here.
  if (postgres && (await client.callOnce('GET', '/readyz'))?.status !== 200) await restartPostgres(run, 0);
  await untilRendered(run);
  load.work();
}

/** Uploads until one is refused. One that fits, in room that the server has freed, is no PDF and so is not kept. */
async function untilRefused({ client, disk, tally }) {
  const form = new FormData();
  form.append('file', new Blob([Buffer.alloc(200_000)]), 'probe.pdf');
  for (let answers = 0; answers < MOST_PROBES; await client.pause()) {
    disk.fill();
    const answer = await client.callOnce('POST', '/v1/documents', form);
    if (answer?.status === 503 && JSON.parse(answer.bytes).code === 'storage_unavailable') return;
    // A try at starting that is being undone answers 503 with another code.
    if (answer?.status >= 500 && answer.status !== 503)
      return tally.problem('A full disk got another answer than 503', String(answer.bytes));
    if (answer) answers += 1;
  }
  tally.problem('A full disk got another answer than 503', `${MOST_PROBES} uploads were not refused`);
}
