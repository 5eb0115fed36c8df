import { SiteFeed } from './site-feed';

test('the listing is asked for only when a job names another digest', async () => {
  const feed = new SiteFeed(undefined);
  let [digest, asked] = [undefined, 0];
  const request = async () => (asked++, { digest, environments: [] });
  const jobsAsk = async () => {
    const before = asked;
    for (let job = 0; job < 3; job++) {
      feed.expect(digest);
      await feed.current(request);
    }
    return asked - before;
  };
  await feed.over({ request });
  expect(await jobsAsk()).toBe(0);
  digest = 'edited';
  expect([await jobsAsk(), await jobsAsk()]).toEqual([1, 0]);
});
