export { StartError } from '../platform/start-error.js';
export { makeLocalKey, makeLocalSignInLink } from './let-in.js';
export { serve } from './serve.js';
