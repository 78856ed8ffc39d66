export { renderPageImage } from './render-page-image.js';
