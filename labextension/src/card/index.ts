import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

export const cardPlugins: JupyterFrontEndPlugin<unknown>[] = [];
