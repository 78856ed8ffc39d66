export { pageSizes } from './page-sizes.js';
export { renderPageImage } from './render-page-image.js';
