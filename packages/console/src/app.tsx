import { useErrorBoundary, useMemo, useState } from 'preact/hooks';
import { Route, Router, useLocation, useRoute } from 'preact-iso/router';
import { addressOf, ROOT } from './addresses';
import { Api, ApiContext, faultOf } from './api';
import { useAnswer } from './asking';
import { Empty, Fault, Loaded } from './parts/notices';
import { Page } from './parts/page';
import { Shell } from './shell';
import { FleetView } from './views/fleet';
import { JobView } from './views/job/job';
import { JobsView } from './views/jobs';
import { KeysView } from './views/keys/keys';
import { LoginView } from './views/login';
import { MinionView } from './views/minion';
import { NewRunView } from './views/new-run';
import { RunView } from './views/run/run';

/** The login stands in for whatever view was asked for, so its address survives the end of a session. */
export function App() {
  const [session, setSession] = useState({ number: 0, hasEnded: false });
  const next = (hasEnded: boolean) => () => setSession(({ number }) => ({ number: number + 1, hasEnded }));
  const api = useMemo(() => new Api(next(true)), []);
  const visitor = useAnswer(String(session.number), () => api.visitor());
  return (
    <ApiContext.Provider value={api}>
      <Loaded asked={visitor}>
        {(known) =>
          'user' in known ? (
            <Shell user={known.user} onLoggedOut={next(false)}>
              <Views />
            </Shell>
          ) : (
            <LoginView logins={known.logins} hasEnded={session.hasEnded} onLoggedIn={next(false)} />
          )
        }
      </Loaded>
    </ApiContext.Provider>
  );
}

function Views() {
  // A view keeps its last answer while it awaits the next, which must never be one of another job or minion.
  return <Routes key={useLocation().path} />;
}

function Routes() {
  const error: unknown = useErrorBoundary()[0];
  if (error instanceof URIError) return <NoView />;
  if (error) return <Fault fault={faultOf(error)} />;
  return (
    <Router>
      <Route path={ROOT} component={FleetView} />
      <Route path={`${ROOT}/fleet`} component={FleetView} />
      <Route path={`${ROOT}/fleet/:minion`} component={OneMinion} />
      <Route path={`${ROOT}/jobs`} component={JobsView} />
      <Route path={`${ROOT}/jobs/:jid`} component={OneJob} />
      <Route path={`${ROOT}/jobs/:jid/:minion`} component={OneRun} />
      <Route path={`${ROOT}/keys`} component={KeysView} />
      <Route path={`${ROOT}/run`} component={NewRunView} />
      <Route default component={NoView} />
    </Router>
  );
}

function OneMinion() {
  return <MinionView minion={useRoute().params.minion ?? ''} />;
}

function OneJob() {
  return <JobView jid={useRoute().params.jid ?? ''} />;
}

function OneRun() {
  const { jid = '', minion = '' } = useRoute().params;
  return <RunView jid={jid} minion={minion} />;
}

function NoView() {
  return (
    <Page title="Not found">
      <Empty title="The console has no such page">
        <a href={addressOf(['fleet'])}>Go to the fleet</a>
      </Empty>
    </Page>
  );
}
