export { refuseLongText } from './limits.ts';
