// Prints the next runs of cron lines. It is a program, since only a new process can have another time zone.
import { cronCalendar } from './timing';

const runs = process.argv.slice(2).map((order) => {
  const [line = '', from = ''] = order.split('@');
  const calendar = cronCalendar(line);
  let time = Date.parse(from);
  return [1, 2, 3].map(() => new Date((time = calendar.after(time) ?? NaN)).toISOString().slice(5, 16));
});
console.log(JSON.stringify(runs));
