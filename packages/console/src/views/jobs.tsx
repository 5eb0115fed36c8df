import { JobTable } from '../parts/job-table';
import { Page } from '../parts/page';
import { SearchBox } from '../parts/search-box';

export function JobsView() {
  return (
    <Page title="Jobs">
      <div class="toolbar">
        <SearchBox name="search" label="Search jobs" placeholder="Search by function, argument, target, user or id" />
      </div>
      <JobTable />
    </Page>
  );
}
