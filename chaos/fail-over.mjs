import pg from 'pg';

const LIMIT_SECONDS = 30;

async function setReadOnly({ postgres }, value) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  await client.query(`alter system set default_transaction_read_only = ${value}`);
  await client.query('select pg_reload_conf()');
  await client.end();
}

/** The open connections stay silent for good. New ones get no answer until the node has noticed. */
export const SILENT = {
  name: 'Silent failovers',
  begin: ({ relay }) => relay.blackOut(),
  end: ({ relay, postgres }) => relay.leadTo(postgres.url),
};
export const READ_ONLY = {
  name: 'Read-only failovers',
  begin: (run) => setReadOnly(run, 'on'),
  end: (run) => setReadOnly(run, 'off'),
};

/** The server must answer 503, fail `/readyz`, and then take writes again, with nobody restarting it. */
export async function failOver(run, { name, begin, end }) {
  await begin(run);
  run.tally.count(name);
  await untilAnswered(run, 'Longest wait for 503 in a failover, in s', (status) => status === 503);
  await end(run);
  await untilAnswered(run, 'Longest recovery from a failover, in s', (status) => status < 500);
}

async function untilAnswered({ client, tally }, figure, isExpected) {
  const startedAt = performance.now();
  const seconds = () => Math.ceil((performance.now() - startedAt) / 1000);
  const probes = [
    () => client.callOnce('GET', '/readyz'),
    () => client.callOnce('POST', '/admin/v1/accounts', { name: 'Probe' }),
  ];
  await Promise.all(
    probes.map(async (probe) => {
      while (!isExpected((await probe())?.status) && seconds() <= LIMIT_SECONDS) await client.pause();
    }),
  );
  tally.most(figure, seconds());
  if (seconds() > LIMIT_SECONDS) tally.problem(`A step of a failover took over ${LIMIT_SECONDS} s`, figure);
}
