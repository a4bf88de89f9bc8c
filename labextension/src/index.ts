import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { cardPlugins } from './card';
import { connectionPlugin } from './connection';
import { inlinePlugin } from './inline';
import { syncPlugin } from './sync';

const plugins: JupyterFrontEndPlugin<unknown>[] = [
  connectionPlugin,
  syncPlugin,
  inlinePlugin,
  ...cardPlugins
];

export default plugins;
