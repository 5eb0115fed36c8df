import { parseGroup } from './group';

test("Red Hat's form has families, services, and followers that a choice lacks", () => {
  const text =
    'manual\n/usr/bin/java\njava.1\n/man/java.1\n\n/jdk8/java\n@jdk8@180 jexec\n\n/jdk17/java\n-5\n/jdk17/java.1';
  const priorities = new Map(Object.entries({ '/jdk8/java': 180, '/jdk17/java': -5 }));
  expect(parseGroup(text)).toEqual({ isAuto: false, link: '/usr/bin/java', priorities });
});
