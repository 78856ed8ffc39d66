import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findFolderWith } from './find-folder-with.mjs';

/** The folder that holds PostgreSQL's server programs, or null. Debian keeps them off the PATH. */
export function findPostgres() {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  const folders = versions.map((version) => join(debian, version, 'bin'));
  return findFolderWith(['initdb', 'postgres'], folders);
}
