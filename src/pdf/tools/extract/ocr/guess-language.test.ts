import { expect, test } from 'vitest';
import { guessableLanguages, guessForeignLanguage, languageName } from './guess-language.js';
import { defaultLanguages } from './installed-models.js';

/** Model-written, as are the other texts here. */
const letters = {
  slk: 'Ďakujeme vám za objednávku, ktorú sme prijali v pondelok. Ak tovar nie je v poriadku, môžete ho vrátiť alebo vymeniť.',
  ces: 'Děkujeme vám za objednávku, kterou jsme přijali v pondělí. Pokud zboží není v pořádku, můžete je vrátit nebo vyměnit.',
  pol: 'Dziękujemy za zamówienie, które przyjęliśmy w poniedziałek. Jeśli towar nie jest w porządku, można go zwrócić lub wymienić.',
  slv: 'Hvala za naročilo, ki smo ga prejeli v ponedeljek. Če blago ni v redu, ga lahko vrnete ali zamenjate brez stroškov.',
  hrv: 'Hvala vam na narudžbi koju smo primili u ponedjeljak. Ako roba nije ispravna, možete je vratiti ili zamijeniti bez troškova.',
  cat: 'Gràcies per la comanda que hem rebut dilluns. Si els articles no són correctes, podeu tornar-los amb aquesta carta sense cap cost.',
  glg: 'Grazas polo pedido que recibimos o luns. Se non está conforme coa entrega, tamén pode pedir unha devolución cando queira, xa que o prazo é moi longo.',
  lit: 'Ačiū už jūsų užsakymą, kurį gavome pirmadienį. Jei prekė yra netinkama, galite ją grąžinti arba pakeisti iki mėnesio pabaigos.',
  lav: 'Paldies par jūsu pasūtījumu, kuru saņēmām pirmdien. Ja prece nav kārtībā, to var atdot vai apmainīt līdz mēneša beigām.',
  est: 'Täname teie tellimuse eest, mille saime esmaspäeval. Kui kaup ei ole korras, siis saab selle tagastada või ümber vahetada.',
  isl: 'Við þökkum fyrir pöntunina sem barst á mánudag. Ef varan er ekki í lagi getur þú skilað henni eða skipt eftir samkomulagi.',
  vie: 'Chúng tôi đã nhận được đơn hàng của quý khách vào thứ hai. Nếu hàng không đúng, quý khách có thể đổi hoặc trả trong một tháng.',
  sqi: 'Ju faleminderit për porosinë që morëm të hënën. Nëse malli nuk është në rregull, mund ta ktheni ose ta ndërroni.',
  mlt: 'Grazzi għall-ordni tiegħek li waslet it-Tnejn. Jekk il-prodott ma jkun tajjeb, tista’ tibdlu mingħajr spejjeż fil-ħanut tagħna.',
  gle: 'Go raibh maith agat as an ordú a fuaireamar Dé Luain. Mura bhfuil na hearraí ceart, is féidir iad a chur ar ais chun an tsiopa.',
  cym: 'Diolch am eich archeb a ddaeth ddydd Llun. Os nad yw’r nwyddau yn iawn, mae modd eu dychwelyd neu eu cyfnewid heb gost.',
};
const withoutAccents = (text) => text.normalize('NFD').replace(/\p{M}/gu, '');

test.each(Object.entries(letters))(
  'a letter needs the model %s, whether or not its accents were read',
  (name, text) => {
    expect([text, withoutAccents(text)].map((read) => guessForeignLanguage(read, defaultLanguages))).toEqual([
      name,
      name,
    ]);
    expect(guessForeignLanguage(text, [name, 'eng'])).toBeUndefined();
  },
);

const english =
  'Thank you for the order that we received on Monday. If the goods are not as you wish, please send them to our office.';

test.each([
  ['Slovak names', 'Participants: Ján Kováč, Mária Horváthová, Ľubomír Šťastný, Zuzana Vargová, Peter Baláž, Iba Sme'],
  [
    'Vietnamese names',
    'Staff: Nguyen Van Trong, Tran Thi Nhung, Le Thi Hoa, Vu Tien Tai, Cao Tu Vi, La Co Bang, Ho Da Ve',
  ],
  ['country codes', 'Ships to: SA SK SI SO SE NA JE ZA BO BI NE NI KI TE MA ME PA PE KE MO AI TO LI LU NO'],
  [
    'language codes',
    'sa Sanskrit se Sami na Nauru za Zhuang bo Tibetan bi Bislama ki Kikuyu ko Korean so Somali ne Nepali',
  ],
  [
    'an invoice to Slovakia',
    'Invoice 4821 Alfa s.r.o., Na Hrebienku 5, Nové Mesto nad Váhom Bolts 12 ks 8.50 Total 102.00',
  ],
  [
    'Spanish and Portuguese',
    'La factura es para el cliente y se paga con un cheque en la fecha. O valor da encomenda pode ser pago aos seus agentes ou na loja, como foi dito no contrato dos sócios.',
  ],
  [
    'French, Spanish and Italian',
    'Les factures de la société sont en retard. El importe del pedido no es correcto. Si ha una settimana per i pagamenti al fornitore.',
  ],
  ['English that quotes Slovak', `${english} The label says "tovar nie je možné vrátiť", but this was an error.`],
  [
    'Indonesian',
    'Terima kasih atas pesanan yang kami terima pada hari Senin. Jika barang tidak sesuai, Anda dapat menukarnya di toko.',
  ],
  [
    'Swahili',
    'Asante kwa agizo lako la Jumatatu. Ikiwa bidhaa si nzuri, unaweza kuirudisha na kupata nyingine kwa bei ya awali.',
  ],
])('a page of %s needs no other model', (_, text) => {
  expect(guessForeignLanguage(text, defaultLanguages)).toBeUndefined();
});

test('a page in English needs no model of its own', () => {
  expect(guessForeignLanguage(english, ['slk'])).toBeUndefined();
});

test('each language has a name for its message', () => {
  expect(['hrv', 'slk', 'slv'].map(languageName)).toEqual(['Croatian', 'Slovak', 'Slovenian']);
  expect(guessableLanguages.filter((model) => languageName(model) === model)).toEqual([]);
});
