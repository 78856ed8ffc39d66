export { StartError } from '../platform/start-error.js';
export { serve } from './serve.js';
