import { type ComponentProps, type ReactNode, useId } from 'react';

interface Props {
  label: string;
  hint?: ReactNode;
}

function Field({
  label,
  hint,
  control,
}: Props & { control(ids: { id: string; 'aria-describedby'?: string }): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, 'aria-describedby': hint ? `${id}hint` : undefined })}
      {hint && <small id={`${id}hint`}>{hint}</small>}
    </div>
  );
}

export const Input = ({ label, hint, ...input }: Props & ComponentProps<'input'>): ReactNode => (
  <Field label={label} hint={hint} control={(ids) => <input autoComplete="off" {...ids} {...input} />} />
);

export const Select = ({ label, hint, ...select }: Props & ComponentProps<'select'>): ReactNode => (
  <Field label={label} hint={hint} control={(ids) => <select {...ids} {...select} />} />
);

export const TextArea = ({ label, hint, ...area }: Props & ComponentProps<'textarea'>): ReactNode => (
  <Field label={label} hint={hint} control={(ids) => <textarea rows={3} {...ids} {...area} />} />
);

export const Choice = ({ children, ...input }: ComponentProps<'input'>): ReactNode => (
  <label className="choice">
    <input type="checkbox" {...input} />
    {children}
  </label>
);

export const Options = ({ values }: { values: string[] }): ReactNode =>
  values.map((value) => <option key={value}>{value}</option>);
