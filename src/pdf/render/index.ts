export { createRenderer, type Rendered, type Renderer } from './create-renderer.js';
export { findBrowser } from './find-browser.js';
export { type RenderOptions, type RenderRequest, renderOptions } from './render-options.js';
