import pg from 'pg';
import { createFakeClock } from './fake-clock.js';

/** Runs one statement on a new connection, and gives its rows. */
export async function queryOnce(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** A clock for the connections to the PostgreSQL at `url`, on which a healthy server answers within a second. */
export function createNetworkClock(url: string) {
  const clock = createFakeClock();
  /** A second lasts as long as the server takes to serve a few new connections, however busy the machine is. */
  const pass = async (seconds: number) => {
    for (let second = 0; second < seconds; second += 1) {
      clock.advance(1000);
      for (let count = 0; count < 3; count += 1) await queryOnce(url, 'select from pg_stat_activity');
    }
  };
  return {
    ...clock,
    pass,
    /** Lets seconds pass until the promise has settled, and throws if that takes more than `seconds`. */
    async within<Value>(seconds: number, promise: Promise<Value>) {
      let settled = false;
      Promise.allSettled([promise]).then(() => {
        settled = true;
      });
      for (let second = 0; !settled; second += 1) {
        if (second === seconds) throw new Error(`Nothing came of it in ${seconds} s`);
        await pass(1);
      }
      return promise;
    },
    /** Asks each second until the answer is yes, and throws if that takes more than `seconds`. */
    async until(seconds: number, holds: () => unknown) {
      const deadline = clock.now() + seconds * 1000;
      while (!(await this.within(seconds, Promise.resolve(holds())))) await pass(1).then(() => check(deadline));
      check(deadline);
    },
  };
  function check(deadline: number) {
    if (clock.now() > deadline) throw new Error('It did not come about in time');
  }
}
