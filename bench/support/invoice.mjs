/** A one-page invoice with no script. Each number gives another document, so nothing can be answered from a cache. */
export function invoice(number) {
  const rows = Array.from(
    { length: 10 },
    (_, n) => `<tr><td>Archive box, size ${n}<td>${n + 1}<td>${(number % 97) + n}.50 EUR`,
  );
  return `<!doctype html><style>
    body { font: 11pt sans-serif; color: #222 } table { width: 100%; border-collapse: collapse }
    th { background: #eef; text-align: left } th, td { padding: 6px; border-bottom: 1px solid #ccc }
  </style><h1>Invoice ${number}</h1><p>Example Paper Ltd<br>1 Mill Lane</p>
  <table><tr><th>Item<th>Quantity<th>Price${rows.join('')}</table><p>Payable within 30 days.</p>`;
}

export const renderJob = (number) => ({ tool: 'render', options: { html: invoice(number) } });
