export { type ISetupProps, Setup } from './Setup';
