export { createRenderer, type Renderer } from './create-renderer.js';
export { findBrowser } from './find-browser.js';
export type { Rendered } from './print-document.js';
export { type RenderOptions, type RenderRequest, renderOptions } from './render-options.js';
