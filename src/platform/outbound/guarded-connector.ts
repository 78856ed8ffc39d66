import { isIP, type LookupFunction, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import type { CheckedAddresses } from './checked-addresses.js';
import { passOverContinue } from './pass-over-continue.js';

const CONNECT_TIMEOUT = 30_000;

const errorsAfterUse = new WeakSet<Error>();

/** Whether the error ended a socket from which something had already been read. */
export const endedUsedSocket = (error: Error): boolean => errorsAfterUse.has(error);

/** Opens sockets only to addresses that passed the check: the check's answer is the socket's look-up. */
export function createGuardedConnector(checkedAddresses: CheckedAddresses): buildConnector.connector {
  const connectorFor = (protocol: string): buildConnector.connector => {
    const lookup: LookupFunction = (hostname, _options, callback) => {
      checkedAddresses(hostname, protocol).then(
        (addresses) =>
          callback(
            null,
            addresses.map((address) => ({ address, family: isIP(address) })),
          ),
        (error) => callback(error, []),
      );
    };
    // With autoSelectFamily, Node always asks the look-up for a list.
    return buildConnector({ lookup, autoSelectFamily: true, timeout: CONNECT_TIMEOUT } as buildConnector.BuildOptions);
  };
  const secure = connectorFor('https:');
  const plain = connectorFor('http:');

  return (options, callback) => {
    const connect = (): void =>
      (options.protocol === 'https:' ? secure : plain)(options, (...result) => {
        if (result[1]) {
          noteErrorsAfterUse(result[1]);
          passOverContinue(result[1]);
        }
        callback(...result);
      });
    // Node calls no look-up for an IP literal, so that one is checked here.
    if (!isIP(options.hostname)) return connect();
    checkedAddresses(options.hostname, options.protocol)
      .then(connect)
      .catch((error: Error) => callback(error, null));
  };
}

function noteErrorsAfterUse(socket: Socket): void {
  socket.on('error', (error) => {
    if (socket.bytesRead > 0) errorsAfterUse.add(error);
  });
}
