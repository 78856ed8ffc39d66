const LIVES_PER_LONG_ONE = 3;
/** For a full disk, and for a crash of PostgreSQL. A shorter run still has one of each. */
const LIVES_PER_OUTAGE = 10;
const MOST_PROBES = 300;

/** Spreads the events over the server's lives. Each ends in a kill, and some meet another fault first. */
export async function causeFaults(run, { events, kills }) {
  const { client, disk, load, postgres, say, server } = run;
  const random = run.random('faults');
  let left = events;

  for (let life = 0; life < kills; life += 1) {
    const share = Math.ceil(left / (kills - life));
    left -= share;
    const isTurnOf = (offset) => life % LIVES_PER_OUTAGE === Math.min(offset, kills - 1);
    await client.get('/readyz');
    // A short life is killed while its browser starts. A long one sees a job through, so its faults meet it at work.
    const isLong = life % LIVES_PER_LONG_ONE === 0;
    if (isLong) await untilEnded(run, await load.render());
    load.work();

    if (isLong) {
      await load.render();
      await client.pause(random(60));
      server.killBrowser();
    }
    const calls = load.publish(share);
    if (disk.fill && isTurnOf(1)) await fillDisk(run, { restart: life % (2 * LIVES_PER_OUTAGE) < LIVES_PER_OUTAGE });
    if (postgres && isTurnOf(2)) {
      await calls[random(calls.length || 1)];
      await restartPostgres(run, random(1500));
      await untilEnded(run, await load.render());
      load.work();
    }

    // At the moment when a job ends, or somewhere in the middle of publishing.
    if (isLong) await untilEnded(run, await load.render());
    else await Promise.resolve(calls[random(calls.length || 1)]).then(() => client.pause(random(100)));
    await restart(run);
    if ((life + 1) % 10 === 0) say(`  ${life + 1} of ${kills} kills, ${load.events.size} events acknowledged`);
  }
  load.publish(left);
  load.work();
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

async function untilEnded({ client }, id) {
  while ((await client.get(`/v1/jobs/${id}?wait=10`)).finished_at === null);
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
  await untilEnded(run, await load.render());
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
