import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyRangeOf, newEndpointKey } from '../deliveries/delivery-id.js';
import { tenantTag } from '../signals.js';
import { Scheduler } from './scheduler.js';

const DELIVERED = { answered: true, delivered: true, durationMs: 1 };
const REFUSED = { answered: true, delivered: false, durationMs: 1 };
const SILENT = { answered: false, delivered: false, durationMs: 15_000 };
const MiB = 2 ** 20;

/** A scheduler in front of a store that is a few arrays. Every attempt finishes its delivery. */
function simulate() {
  const scheduler = new Scheduler();
  const stored = new Map();
  const world = {
    scheduler,
    now: 0,
    flying: [],
    settled: [],
    flyingTo: (key) => world.flying.filter((claim) => claim.key === key),
    publish(accountId, key, count, size = 1000, tenant = 0) {
      const endpoint = stored.get(key) ?? { waiting: [], next: 1 };
      stored.set(key, endpoint);
      for (let n = 0; n < count; n += 1) endpoint.waiting.push({ key, position: endpoint.next++, size });
      scheduler.markDue(key, accountId, tenant);
    },
    commit({ key, results, held, limit, ahead }) {
      const endpoint = stored.get(key);
      world.settled.push(...results);
      endpoint.waiting = endpoint.waiting.filter((claim) => !results.includes(claim));
      const room = Math.max(32 + ahead - held.length, 0);
      const claims = endpoint.waiting
        .filter(({ position }) => !held.includes(position))
        .slice(0, Math.min(room, limit));
      const more = limit > 0 && claims.length === limit && limit < room;
      const hasLongQueue = endpoint.waiting.length > 16;
      world.flying.push(
        ...scheduler.finishPass(
          { key, claims, slots: 32, more, hasLongQueue, usableUntil: world.now + 5000 },
          world.now,
        ),
      );
    },
    pass() {
      const requests = scheduler.startPass(world.now);
      requests.forEach(world.commit);
      return requests;
    },
    run() {
      while (scheduler.wantsPass || scheduler.wantsConnections) {
        scheduler.refillConnections();
        world.pass();
      }
    },
    end(claim, ending = DELIVERED) {
      world.flying.splice(world.flying.indexOf(claim), 1);
      world.flying.push(...scheduler.endAttempt(claim.key, claim, claim, ending, world.now));
    },
    /** Leaves the endpoint with a long queue. */
    warmUp(key) {
      world.publish('a', key, 2000);
      world.run();
      for (const claim of world.flyingTo(key)) world.end(claim);
      world.run();
    },
  };
  return world;
}

test("one account's endpoint is in the very next pass, behind 1,000 of another's", () => {
  const world = simulate();
  for (let key = 0; key < 1000; key += 1) world.publish('a', key, 5);
  world.publish('b', 5000, 1);
  expect(world.pass().map(({ key }) => key)).toContain(5000);
  expect(world.flyingTo(5000)).toHaveLength(1);
});

test("an account's new connections are rationed, and another's are not touched by that", () => {
  const world = simulate();
  for (let key = 0; key < 100; key += 1) world.publish('a', key, 32);
  while (world.scheduler.wantsPass) world.pass();
  expect(world.flying).toHaveLength(32);
  world.publish('b', 5000, 32);
  world.pass();
  expect(world.flyingTo(5000)).toHaveLength(32);
  world.scheduler.refillConnections();
  while (world.scheduler.wantsPass) world.pass();
  expect(world.flying).toHaveLength(32 + 32 + 4);
});

test('large events that hang use up their own account only, and its endpoints keep one request each', () => {
  const world = simulate();
  for (let key = 0; key < 10; key += 1) world.publish('a', key, 32, MiB);
  world.run();
  expect(world.flying.length).toBeGreaterThanOrEqual(64);
  expect(world.flying.length).toBeLessThan(64 + 32);
  world.publish('a', 10, 32);
  world.publish('b', 5000, 32);
  world.run();
  expect([world.flyingTo(10).length, world.flyingTo(5000).length]).toEqual([1, 32]);
});

test("one tenant's endpoint is in the very next pass, behind 1,000 of another's", () => {
  const world = simulate();
  for (let key = 0; key < 1000; key += 1) world.publish('a', key, 5, 1000, 1);
  world.publish('a', 5000, 1, 1000, 2);
  expect(world.pass().map(({ key }) => key)).toContain(5000);
});

test("a tenant that has exhausted the account's budget holds back only itself", () => {
  const world = simulate();
  for (let key = 0; key < 200; key += 1) world.publish('a', key, 32, MiB, 1);
  world.run();
  world.publish('a', 200, 32, 1000, 1);
  world.publish('a', 5000, 32, 1000, 2);
  world.run();
  expect([world.flyingTo(200).length, world.flyingTo(5000).length]).toEqual([1, 32]);
});

test('however many tenants hang, what their account holds has a ceiling', () => {
  const world = simulate();
  for (let key = 0; key < 3000; key += 1) world.publish('a', key, 1, MiB, key);
  world.run();
  expect(world.flying.length).toBeGreaterThanOrEqual(2048);
  expect(world.flying.length).toBeLessThan(2048 + 64);
});

test('a fast endpoint is sent its next delivery with no pass between, and never more than its slots', () => {
  const world = simulate();
  world.warmUp(1);
  for (let n = 0; n < 400; n += 1) world.end(world.flying[0]);
  expect([world.flying.length, world.scheduler.wantsPass]).toEqual([32, false]);
});

test.each([
  ['a failure', (world) => world.end(world.flying[0], REFUSED)],
  ['a change of its settings', (world) => world.scheduler.recall(1, 'a')],
  ['a stall', (world) => Object.assign(world, { now: 501 })],
  ['a stop', (world) => world.scheduler.stop()],
])('after %s, what was claimed ahead is given back and not sent', (_cause, happen) => {
  const world = simulate();
  world.warmUp(1);
  happen(world);
  for (const claim of [...world.flying]) world.end(claim);
  expect(world.flying).toEqual([]);
  expect(world.scheduler.startPass(world.now)).toMatchObject([{ held: [] }]);
});

test('claims that arrive when their lease is nearly over are not sent', () => {
  const scheduler = new Scheduler();
  scheduler.markDue(1, 'a');
  scheduler.startPass(0);
  const report = { key: 1, claims: [{ position: 1, size: 1 }], slots: 32, more: false, usableUntil: 10_000 };
  expect(scheduler.finishPass(report, 10_001)).toEqual([]);
  expect(scheduler.startPass(10_001)).toMatchObject([{ held: [] }]);
});

test('whatever happens in whatever order, each delivery is settled once and the scheduler ends empty', () => {
  const key = fc.nat(5);
  const step = fc.oneof(
    fc.record({ publish: key, count: fc.integer({ min: 1, max: 120 }), size: fc.constantFrom(10, 4 * MiB) }),
    fc.record({ end: fc.nat(80), ending: fc.constantFrom(DELIVERED, DELIVERED, DELIVERED, REFUSED, SILENT) }),
    fc.record({ recall: key }),
    fc.record({ wait: fc.integer({ min: -600, max: 600 }) }),
    fc.constantFrom({ start: true }, { commit: true }, { fail: true }, { refill: true }, { poll: true }),
  );
  const property = fc.property(fc.array(step, { minLength: 60, maxLength: 60 }), (steps) => {
    const world = simulate();
    const { scheduler } = world;
    const accountOf = (key) => `account ${key % 2}`;
    const keys = new Set();
    const open = [];
    let published = 0;
    for (const action of steps) {
      if ('publish' in action) {
        world.publish(accountOf(action.publish), action.publish, action.count, action.size, action.publish % 3);
        keys.add(action.publish);
        published += action.count;
      }
      for (let n = 0; n < action.end && world.flying.length > 0; n += 1) world.end(world.flying[0], action.ending);
      if (keys.has(action.recall)) scheduler.recall(action.recall, accountOf(action.recall));
      world.now += action.wait ?? 0;
      if (action.start) open.push(...scheduler.startPass(world.now));
      if (action.commit) open.splice(0).forEach(world.commit);
      if (action.fail && open.length > 0) scheduler.abandonPass(open.pop().key);
      if (action.refill) scheduler.refillConnections();
      if (action.poll) scheduler.reportAll();
      expect(new Set(open.map(({ key }) => key)).size).toBe(open.length);
      expect(new Set(world.flying).size).toBe(scheduler.inFlight);
      for (const key of keys) expect(world.flyingTo(key).length).toBeLessThanOrEqual(32);
    }
    open.forEach(world.commit);
    for (world.run(); world.flying.length > 0; world.run()) world.end(world.flying[0]);
    expect([world.settled.length, new Set(world.settled).size]).toEqual([published, published]);
    expect([scheduler.isQuiet, scheduler.hasResults]).toEqual([true, false]);
  });
  fc.assert(property, { seed: 20_261_231, numRuns: 60 });
});

test('claims that arrive after a change of settings are given back and not sent', () => {
  const world = simulate();
  world.publish('a', 1, 3);
  const [request] = world.scheduler.startPass(world.now);
  world.scheduler.recall(1, 'a');
  world.commit(request);
  expect(world.flying).toEqual([]);
  expect(world.pass()).toMatchObject([{ held: [] }]);
  expect(world.flying).toHaveLength(3);
});

test('each round serves every tenant once, whatever its number of endpoints, and a pass covers few key ranges', () => {
  const world = simulate();
  const tags = Array.from({ length: 4096 }, (_, n) => tenantTag(`customer-${n}`));
  const tagOf = (key) => tags[key % tags.length];
  const keys = [...tags.keys(), ...Array.from({ length: 50 }, (_, n) => (n + 1) * tags.length)];
  for (const key of keys) world.publish('a', key, 1, 1000, tagOf(key));
  world.run();
  for (const claim of [...world.flying]) world.end(claim);
  world.run();

  for (const key of keys) world.publish('a', key, 1, 1000, tagOf(key));
  const passes = Array.from({ length: tags.length / 128 }, () => world.pass().map(({ key }) => tagOf(key)));
  expect(passes.flat().sort()).toEqual(tags.toSorted());
  for (const served of passes) expect(new Set(served.map(keyRangeOf)).size).toBeLessThan(16);
});

test("the keys of a tenant's endpoints lie in its range", () => {
  const tenants = Array.from({ length: 500 }, (_, n) => `customer-${n}`);
  const byKey = tenants.map((tenant) => [newEndpointKey(tenant), keyRangeOf(tenantTag(tenant))]);
  const ranges = byKey.sort(([a], [b]) => a - b).map(([, range]) => range);
  expect(ranges).toEqual(ranges.toSorted((a, b) => a - b));
});

test.each([
  [12, 128],
  [100, 32],
])('with %i deliveries waiting for each endpoint, a pass serves %i endpoints', (waiting, served) => {
  const world = simulate();
  for (let key = 0; key < 200; key += 1) world.publish('a', key, waiting);
  world.run();
  for (const claim of [...world.flying]) world.end(claim);
  expect(world.pass()).toHaveLength(served);
});
