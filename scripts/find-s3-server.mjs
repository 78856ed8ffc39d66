import { findFolderWith } from './find-folder-with.mjs';

/** The Debian packages of the S3 server that the tests use: Ceph's gateway, and the two daemons behind it. */
export const s3ServerPackages = ['radosgw', 'ceph-mon', 'ceph-osd'];

export const installAdvice = `No S3 server is installed. Run: sudo apt-get install --no-install-recommends ${s3ServerPackages.join(' ')}`;

/** The folder that holds those programs, or null. */
export const findS3Server = () => findFolderWith(s3ServerPackages);
