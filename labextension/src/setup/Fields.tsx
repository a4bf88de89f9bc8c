import React from 'react';

import { type IDraft, keepsKey } from './draft';
import { Field } from './Field';
import type { FieldName, IProvider } from './protocol';

interface IFieldsProps {
  provider: IProvider;
  draft: IDraft;
  onChange: (changes: Partial<IDraft>) => void;
}

function keyPlaceholder(provider: IProvider, draft: IDraft): string {
  if (provider.key.variable) {
    return 'Set, and not shown';
  }
  if (keepsKey(provider, draft)) {
    return 'Saved. Paste another to replace it';
  }
  if (provider.key.set) {
    return 'Paste it again for the new address';
  }
  return provider.local ? 'Only if the server wants one' : 'Paste your key';
}

/** A company needs only a key, and a local server an address and a model. The rest is folded. */
export function Fields({ provider, draft, onChange }: IFieldsProps): JSX.Element {
  const bound = (name: FieldName) => ({
    field: provider[name],
    value: draft[name],
    onChange: (value: string) => onChange({ [name]: value })
  });
  const { local } = provider;
  const key = (
    <Field
      {...bound('key')}
      secret
      label="API key"
      placeholder={keyPlaceholder(provider, draft)}
      hint="Kept on the Jupyter server in a private file, and never shown again."
    />
  );
  const addressAndModel = (
    <>
      <Field
        {...bound('url')}
        label="Address"
        placeholder={provider.default_url || 'localhost:8080'}
        hint={local ? 'As seen from the Jupyter server’s machine.' : 'For a gateway or a proxy.'}
        onChange={url => onChange({ url, models: [] })}
      />
      <Field
        {...bound('model')}
        label="Model"
        placeholder={provider.default_model ?? 'Test lists them'}
        choices={draft.models}
      />
    </>
  );
  return (
    <>
      {local ? addressAndModel : key}
      <details open={local ? provider.key.set : Boolean(provider.url.value)}>
        <summary>{local ? 'Key and context window' : 'Address and model'}</summary>
        {local ? key : addressAndModel}
        {local && (
          <Field
            {...bound('window')}
            label="Context window"
            placeholder="128000"
            hint="The tokens that the server really holds. Some cut a longer prompt silently."
          />
        )}
      </details>
    </>
  );
}
