package io.cdcstream.job;

import io.cdcstream.job.target.FeedTargets;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.Sources;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.SourceClaims;
import io.cdcstream.tvf.SourceSettings;
import java.sql.Driver;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** What all jobs of one scheduler share. */
record Services(
        DataFolder folder,
        Target target,
        FeedTargets feeds,
        Ids ids,
        JobStore store,
        FileStore files,
        Drivers drivers,
        SourceClaims claims,
        Territory territory,
        BatchBudget budget,
        AtomicReference<Counters> counters) {

    static Services of(DataFolder folder, Target target, FeedTargets feeds, List<String> allowedLocations) {
        Locations locations = new Locations(allowedLocations);
        Ids ids = new Ids(folder);
        return new Services(
                folder,
                target,
                feeds,
                ids,
                new JobStore(folder),
                new FileStore(folder, locations, ids),
                new Drivers(folder, locations),
                new SourceClaims(),
                new Territory(),
                new BatchBudget(Runtime.getRuntime().maxMemory()),
                new AtomicReference<>(Counters.ZERO));
    }

    /** Where the job writes. */
    Target targetOf(JobDefinition job) {
        return job.isFeed() ? ((FeedForm) Form.of(job)).target(job, feeds, store.feedFolder(job.id())) : target;
    }

    /** Looks for certificates in these databases. */
    SourceSettings.Resources resources(List<String> databases) {
        return new SourceSettings.Resources() {
            @Override
            public Driver driver(SourceSettings settings, Report report) {
                return drivers.load(settings, report);
            }

            @Override
            public String certificate(String fileName) {
                return files.certificate(databases, fileName);
            }
        };
    }

    /** Throws if the report then holds any problem. Makes no connection. */
    Source openSource(JobDefinition job, JobArguments arguments, Report report) {
        SourceSettings.Reader reader = new SourceSettings.Reader(Long.toString(job.id()), job.serverId(), job.zoneId());
        return Sources.open(arguments.source().resolve(reader, resources(job.databases()), report));
    }
}
