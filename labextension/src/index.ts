import type { JupyterFrontEndPlugin } from '@jupyterlab/application';

import { cardPlugins } from './card';
import { chatPlugin } from './chat';
import { connectionPlugin } from './connection';
import { inlinePlugin } from './inline';
import { panelPlugin } from './panel';
import { syncPlugin } from './sync';

const plugins: JupyterFrontEndPlugin<unknown>[] = [
  connectionPlugin,
  syncPlugin,
  inlinePlugin,
  panelPlugin,
  chatPlugin,
  ...cardPlugins
];

export default plugins;
