import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CreateBucketCommand, ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { findS3Server, installAdvice } from '../../scripts/find-s3-server.mjs';
import { freePort } from './postgres-server.mjs';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

/** The secret holds characters that a URL must escape, as real ones do. */
const credentials = { accessKeyId: 'PAPERHOOKTEST', secretAccessKey: 'only/for+the/test/suite' };
const START_TIMEOUT = 150_000;

/** One monitor and one store in memory, all on loopback. It has no manager, which is the part that could send telemetry. */
const configuration = ({ folder, fsid, monitorPort, port }) => `
[global]
fsid = ${fsid}
mon_host = v2:127.0.0.1:${monitorPort}
public_addr = 127.0.0.1
cluster_addr = 127.0.0.1
ms_bind_msgr1 = false
auth_cluster_required = none
auth_service_required = none
auth_client_required = none
ms_mon_client_mode = crc
run_dir = ${folder}
crash_dir = ${folder}
admin_socket =
keyring = /dev/null
log_file = ${folder}/$name.log
mon_cluster_log_file = /dev/null
mon_data = ${folder}/mon
mon_data_avail_crit = 0
paxos_propose_interval = 0.01
paxos_min_wait = 0.001
osd_data = ${folder}/osd
osd_objectstore = memstore
osd_pool_default_size = 1
osd_pool_default_pg_num = 1
osd_pool_default_pgp_num = 1
osd_crush_chooseleaf_type = 0
rgw_data = ${folder}
rgw_frontends = beast endpoint=127.0.0.1:${port}
rgw_enable_gc_threads = false
rgw_enable_lc_threads = false
rgw_run_sync_thread = false
rgw_thread_pool_size = 8
[mon]
public_addr = v2:127.0.0.1:${monitorPort}
`;

/** Ceph's S3 gateway, in a temporary folder. */
export async function startS3Server() {
  const bin = findS3Server();
  if (!bin) throw new Error(installAdvice);
  const folder = mkdtempSync(join(tmpdir(), 'paperhook-s3-'));
  const [fsid, osdId, monitorPort, port] = [randomUUID(), randomUUID(), await freePort(), await freePort()];
  const env = { PATH: process.env.PATH, CEPH_CONF: join(folder, 'ceph.conf') };
  writeFileSync(env.CEPH_CONF, configuration({ folder, fsid, monitorPort, port }));
  mkdirSync(join(folder, 'osd'));

  const signal = AbortSignal.timeout(START_TIMEOUT);
  const run = (program, ...args) => promisify(execFile)(join(bin, program), args, { env, signal });
  const daemons = [];
  const startDaemon = (program, ...args) => {
    const child = spawn(join(bin, program), ['-f', ...args], { env, stdio: 'ignore' });
    daemons.push({ child, exited: once(child, 'exit') });
  };
  const endpoint = `http://127.0.0.1:${port}`;
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
  const stop = async () => {
    client.destroy();
    for (const { child } of daemons) child.kill('SIGKILL');
    await Promise.all(daemons.map(({ exited }) => exited));
    rmSync(folder, { recursive: true, force: true });
  };

  try {
    const map = join(folder, 'monmap');
    await run('monmaptool', '--create', '--fsid', fsid, '--addv', 'a', `[v2:127.0.0.1:${monitorPort}]`, map);
    await run('ceph-mon', '--mkfs', '-i', 'a', '--monmap', map);
    startDaemon('ceph-mon', '-i', 'a');
    await run('ceph', 'osd', 'new', osdId);
    await run('ceph-osd', '--mkfs', '-i', '0', '--osd-uuid', osdId);
    startDaemon('ceph-osd', '-i', '0');
    const keys = ['--access-key', credentials.accessKeyId, '--secret', credentials.secretAccessKey];
    await run('radosgw-admin', 'user', 'create', '--uid', 'test', '--display-name', 'Test', ...keys);
    startDaemon('radosgw');
    // It prints nothing when it begins to listen.
    while (!(await fetch(endpoint, { method: 'HEAD' }).catch(() => null))) await delay(100, null, { signal });
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    port,
    credentials,
    stop,
    /** An empty bucket. `url` gives its PAPERHOOK_STORAGE_URL. */
    async newBucket() {
      const Bucket = `test-${randomUUID()}`;
      await client.send(new CreateBucketCommand({ Bucket }));
      const ownKeys = `${credentials.accessKeyId}:${encodeURIComponent(credentials.secretAccessKey)}@`;
      return {
        url: ({ prefix = '', keys = ownKeys, via = endpoint } = {}) =>
          `s3://${keys}${Bucket}/${prefix}?endpoint=${via}`,
        list: async () =>
          (await client.send(new ListObjectsV2Command({ Bucket }))).Contents?.map(({ Key }) => Key) ?? [],
      };
    },
  };
}
