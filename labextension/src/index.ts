import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { cardPlugins } from './card';
import { connectionPlugin } from './connection';

const plugins: JupyterFrontEndPlugin<unknown>[] = [connectionPlugin, ...cardPlugins];

export default plugins;
