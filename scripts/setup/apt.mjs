import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { run, say, succeeds } from './run.mjs';

export const hasApt = () => existsSync('/usr/bin/apt-get');

export const isInstalled = (name) =>
  spawnSync('dpkg-query', ['-W', '-f', `\${db:Status-Status}`, name], { encoding: 'utf8' }).stdout === 'installed';

/** Installs Debian packages. Where it may not, or fails, it prints the command that would, and returns false. */
export function aptInstall(names, purpose) {
  if (names.length === 0) return true;
  const install = ['apt-get', 'install', '-y', '--no-install-recommends', ...names];
  const asRoot = process.getuid() === 0 ? [] : ['sudo', '-n'];
  const apt = (words) => {
    const [command, ...args] = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', ...words, '-qq'];
    return run(command, args);
  };
  if (asRoot.length === 0 || succeeds('sudo', ['-n', 'true'])) {
    say(`installing ${purpose}: ${names.join(' ')}`);
    // One unreachable source fails the update, and the install may still work.
    apt(['apt-get', 'update']);
    if (apt(install)) return true;
  }
  say(`could not install ${purpose}. This would:\n\n  sudo sh -c 'apt-get update && ${install.join(' ')}'\n`);
  return false;
}
