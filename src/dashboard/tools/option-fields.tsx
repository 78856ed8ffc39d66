// Turns the schema of a tool's options into fields, and reads the fields back. A field is named by its option's path.

import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Choice, FieldGroup, Input, Select } from '../ui/form.js';
import { labelFor } from '../ui/format.js';
import { hintFor, type Schema } from './catalogue.js';
import { PdfFields, readPdfValues } from './pdf-fields.js';

/** Of the forms that an option can take, text is the one that people type. */
function simplest(schema: Schema): Schema {
  const forms = (schema.anyOf ?? []).map(simplest).filter(({ type }) => type !== 'null');
  const chosen = forms.find(({ type }) => type === 'string') ?? forms[0];
  const type = [chosen?.type ?? schema.type].flat().find((name) => name !== 'null');
  return { ...chosen, ...schema, anyOf: undefined, type };
}

type Kind = 'text' | 'number' | 'choice' | 'switch' | 'choices' | 'list' | 'rows' | 'map' | 'object' | 'form' | 'none';

function kindOf(schema: Schema): Kind {
  if (schema['x-keys'] === 'form_fields') return 'form';
  if (schema.enum) return 'choice';
  if (schema.type === 'boolean') return schema.default === undefined ? 'choice' : 'switch';
  if (schema.type === 'integer' || schema.type === 'number') return 'number';
  if (schema.type === 'object') return schema.properties ? 'object' : 'map';
  if (schema.type !== 'array') return schema.type ? 'text' : 'none';
  const item = simplest(schema.items ?? {});
  if (item.enum) return 'choices';
  if (!item.type) return 'none';
  return item.type === 'object' ? 'rows' : 'list';
}

const choicesOf = (schema: Schema): unknown[] => schema.enum ?? [true, false];
const labelOfChoice = (value: unknown): string =>
  /^(true|false)$/.test(String(value)) ? (String(value) === 'true' ? 'Yes' : 'No') : labelFor(value);
const entryOf = (schema: Schema): Schema => simplest((schema.items ?? schema.additionalProperties ?? {}) as Schema);

interface Props {
  name: string;
  label: string;
  schema: Schema;
  required?: boolean;
}

/** A list of objects, or a map. The form gets a hidden `NAME#rows` for each row. */
function Rows({ name, label, schema }: Props): ReactNode {
  const [ids, setIds] = useState<number[]>([]);
  const entry = entryOf(schema);
  return (
    <FieldGroup name={name} label={label} hint={hintFor(schema)}>
      {ids.map((id, index) => (
        <div key={id} className="option-row">
          <input type="hidden" name={`${name}#rows`} />
          <div className="pair">
            {schema.type === 'object' && <Input label="Name" name={`${name}[${index}]#key`} required />}
            {kindOf(entry) === 'object' ? (
              <OptionFields at={`${name}[${index}]`} schema={entry} />
            ) : (
              <OptionField name={`${name}[${index}]`} label="Value" schema={entry} />
            )}
          </div>
          <button
            type="button"
            className="icon"
            aria-label={`Remove row ${index + 1} of ${label}`}
            onClick={() => setIds(ids.filter((other) => other !== id))}
          >
            <X />
          </button>
        </div>
      ))}
      <div>
        <button type="button" aria-label={`Add to ${label}`} onClick={() => setIds([...ids, (ids.at(-1) ?? 0) + 1])}>
          <Plus /> Add
        </button>
      </div>
    </FieldGroup>
  );
}

/** With no list given, the tool's default holds. That is not the same as a list with nothing ticked. */
function Choices({ name, label, schema }: Props): ReactNode {
  const [isGiven, setGiven] = useState(false);
  return (
    <FieldGroup name={name} label={label} hint={hintFor(schema)} hidesLabel>
      <Choice name={`${name}#given`} checked={isGiven} onChange={() => setGiven(!isGiven)}>
        Choose {label.toLowerCase()}
      </Choice>
      {isGiven && (
        <div className="choices">
          {choicesOf(entryOf(schema)).map((value) => (
            <Choice key={String(value)} name={name} value={String(value)}>
              {labelOfChoice(value)}
            </Choice>
          ))}
        </div>
      )}
    </FieldGroup>
  );
}

function ColorField({ name, label, schema }: Props): ReactNode {
  return <Input {...{ name, label }} type="color" hint={hintFor(schema)} defaultValue={String(schema.default)} />;
}

function OptionField(props: Props): ReactNode {
  const { name, label, schema, required } = props;
  const hint = hintFor(schema);
  const preset = schema.default === undefined ? undefined : String(schema.default);
  switch (kindOf(schema)) {
    case 'text':
      if (/^#[\da-f]{6}$/i.test(preset ?? '')) return <ColorField {...props} />;
      return /password/.test(name) ? (
        <Input {...{ name, label, hint, required }} type="password" autoComplete="new-password" />
      ) : (
        <Input {...{ name, label, hint, required }} placeholder={preset} />
      );
    case 'number':
      return <Input {...{ name, label, hint, required }} type="number" step="any" placeholder={preset} />;
    case 'list':
      return <Input {...{ name, label, required }} hint={`${hint ?? ''} Put commas between them.`} />;
    case 'choice':
      return (
        <Select {...{ name, label, hint, required }} defaultValue={preset}>
          {preset === undefined && <option value="">{required ? 'Choose one' : 'Default'}</option>}
          {choicesOf(schema).map((value) => (
            <option key={String(value)} value={String(value)}>
              {labelOfChoice(value)}
            </option>
          ))}
        </Select>
      );
    case 'switch':
      return (
        <FieldGroup {...{ name, label, hint }} hidesLabel>
          <Choice name={name} defaultChecked={schema.default === true}>
            {label}
          </Choice>
        </FieldGroup>
      );
    case 'choices':
      return <Choices {...props} />;
    case 'rows':
    case 'map':
      return <Rows {...props} />;
    case 'form':
      return <PdfFields name={name} />;
    case 'object':
      return (
        <details className="fold">
          <summary>{label}</summary>
          <FieldGroup {...{ name, label, hint }} hidesLabel>
            <div className="options">
              <OptionFields at={name} schema={schema} />
            </div>
          </FieldGroup>
        </details>
      );
    case 'none':
      return null;
  }
}

/** The fields for the properties of an object, or for those that `names` lists. */
export function OptionFields({ at, schema, names }: { at: string; schema: Schema; names?: string[] }): ReactNode {
  return Object.entries(schema.properties ?? {})
    .filter(([name]) => names?.includes(name) ?? true)
    .map(([name, option]) => (
      <OptionField
        key={name}
        name={`${at}.${name}`}
        label={option.title ?? labelFor(name.replace('filename', 'file name'))}
        schema={simplest(option)}
        required={schema.required?.includes(name) && option.default === undefined}
      />
    ));
}

const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

function readText(text: string, schema: Schema): unknown {
  if (kindOf(schema) === 'choice') return choicesOf(schema).find((value) => String(value) === text);
  return kindOf(schema) === 'number' ? Number(text) : text;
}

/** Undefined for an option that was left alone, so that the tool's own default holds. */
export function readOption(form: FormData, name: string, given: Schema): unknown {
  const schema = simplest(given);
  const text = String(form.get(name) ?? '');
  const rows = form.getAll(`${name}#rows`).map((_, index) => `${name}[${index}]`);
  switch (kindOf(schema)) {
    case 'switch':
      return form.has(name) === schema.default ? undefined : form.has(name);
    case 'choices':
      return form.has(`${name}#given`)
        ? form.getAll(name).map((value) => readText(String(value), entryOf(schema)))
        : undefined;
    case 'list':
      return unlessEmpty((text.match(/[^\s,;][^,;]*/g) ?? []).map((entry) => readText(entry.trim(), entryOf(schema))));
    case 'rows':
      return unlessEmpty(rows.map((row) => readOption(form, row, entryOf(schema)) ?? {}));
    case 'map':
      return unlessEmpty(
        Object.fromEntries(rows.map((row) => [form.get(`${row}#key`), readOption(form, row, entryOf(schema))])),
      );
    case 'form':
      return readPdfValues(form, name);
    case 'object': {
      const entries = Object.entries(schema.properties ?? {}).map(([key, option]) => [
        key,
        readOption(form, `${name}.${key}`, option),
      ]);
      return unlessEmpty(Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
    }
    default:
      return text === '' || text === String(schema.default ?? '') ? undefined : readText(text, schema);
  }
}
