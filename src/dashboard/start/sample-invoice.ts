export const invoiceTwig = `<style>
  body { font: 11pt/1.5 sans-serif; color: #1c2030; margin: 12mm; }
  h1 { color: #4449d0; margin: 0; }
  table { width: 100%; margin-top: 12mm; border-collapse: collapse; }
  th, td { padding: 8px 0; border-bottom: 1px solid #ddd; text-align: right; }
  tr > :first-child { text-align: left; }
</style>

<h1>Invoice {{ number }}</h1>
<p>Billed to <strong>{{ customer }}</strong></p>

<table>
  <tr><th>Item</th><th>Quantity</th><th>Amount</th></tr>
  {% set total = 0 %}
  {% for line in lines %}
    {% set amount = line.quantity * line.price %}
    {% set total = total + amount %}
    <tr>
      <td>{{ line.item }}</td>
      <td>{{ line.quantity }}</td>
      <td>{{ amount|format_currency("EUR") }}</td>
    </tr>
  {% endfor %}
  <tr><th>Total</th><th></th><th>{{ total|format_currency("EUR") }}</th></tr>
</table>
`;

export const invoiceData = {
  number: '1042',
  customer: 'Harbour Freight Lines Ltd',
  lines: [
    { item: 'Pallet storage, per week', quantity: 12, price: 18.5 },
    { item: 'Customs clearance', quantity: 2, price: 95 },
    { item: 'Delivery to site', quantity: 1, price: 240 },
  ],
};
