// (a) Signed POSTs with no intake and nothing stored.
import { DATA, IN_FLIGHT, inParallel } from '../support/load.mjs';
import { envelope, signedPoster } from './signed-post.mjs';

const post = signedPoster(JSON.parse(process.argv[2]).receiverUrl);
process.on('message', ({ count }) => inParallel(IN_FLIGHT.ceiling, count, () => post(envelope('order.paid', DATA))));
process.on('disconnect', process.exit);
process.send({});
