import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { cardPlugins } from './card';
import { connectionPlugin } from './connection';
import { syncPlugin } from './sync';

const plugins: JupyterFrontEndPlugin<unknown>[] = [connectionPlugin, syncPlugin, ...cardPlugins];

export default plugins;
