package io.cdcstream.job.live;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.IdSequence;
import io.cdcstream.job.form.FeedForm;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.form.TargetClaims;
import io.cdcstream.job.resource.AllowedLocations;
import io.cdcstream.job.resource.Drivers;
import io.cdcstream.job.resource.FileStore;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobStore;
import io.cdcstream.job.status.Counters;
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
public record Services(
        DataFolder folder,
        Target target,
        FeedTargets feeds,
        IdSequence ids,
        JobStore store,
        FileStore files,
        Drivers drivers,
        SourceClaims claims,
        TargetClaims territory,
        BatchBudget budget,
        AtomicReference<Counters> counters) {

    public static Services of(DataFolder folder, Target target, FeedTargets feeds, List<String> allowedLocations) {
        AllowedLocations locations = new AllowedLocations(allowedLocations);
        IdSequence ids = new IdSequence(folder);
        return new Services(
                folder,
                target,
                feeds,
                ids,
                new JobStore(folder),
                new FileStore(folder, locations, ids),
                new Drivers(folder, locations),
                new SourceClaims(),
                new TargetClaims(),
                new BatchBudget(Runtime.getRuntime().maxMemory()),
                new AtomicReference<>(Counters.ZERO));
    }

    /** Where the job writes. */
    public Target targetOf(JobDefinition job) {
        return job.isFeed() ? ((FeedForm) JobForm.of(job)).target(job, feeds, store.feedFolder(job.id())) : target;
    }

    /** Looks for certificates in these databases. */
    public SourceSettings.Resources resources(List<String> databases) {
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
    public Source openSource(JobDefinition job, JobArguments arguments, Report report) {
        SourceSettings.Reader reader = new SourceSettings.Reader(Long.toString(job.id()), job.serverId(), job.zoneId());
        return Sources.open(arguments.source().resolve(reader, resources(job.databases()), report));
    }
}
