package io.keelmq.store.internal.simulation;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.Topic;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Calls the store's delivery service for the simulated producers and consumers of {@link Job}s, and creates their
 * topic.
 */
final class JobClient {
    final BrokerProcess run;
    final JobModel jobs;
    final SeededRandom random;
    final DeliveryService delivery;
    final BackgroundTasks background;

    JobClient(BrokerProcess run, BackgroundTasks background) {
        this.run = run;
        this.jobs = run.model.jobs;
        this.random = run.random;
        this.delivery = run.store.delivery();
        this.background = background;
    }

    /** Returns the jobs' topic, or null if a disk fault prevents creating it. */
    Topic topic() {
        if (run.store.metadata().topic(Job.TOPIC) == null) {
            Violation.unless(
                    jobs.all.stream().noneMatch(job -> job.stored.isCertain()), "the topic of the jobs is gone");
            TopicConfig config = TopicConfig.of(Job.TOPIC, Job.QUEUES)
                    .withAttributes(Map.of(TopicConfig.DEDUP_ATTRIBUTE, "999999999"));
            GroupConfig group =
                    GroupConfig.fromJson(JSONObject.of("groupName", JobModel.SHARING_GROUP, "retryMaxTimes", 2));
            GroupConfig patient =
                    GroupConfig.fromJson(JSONObject.of("groupName", JobModel.ORDERED_GROUP, "retryMaxTimes", 9999));
            boolean created = run.attempt(() -> {
                run.store.metadata().putGroup(group);
                run.store.metadata().putGroup(patient);
                run.store.metadata().putTopic(config);
            });
            if (!created) {
                return null;
            }
        }
        return run.store.metadata().topic(Job.TOPIC);
    }

    long nowMillis() {
        return run.machine.epochMillis();
    }

    /** Passes on a successful response, with the moment by which its write was in the log. */
    <T> void onSuccess(CompletableFuture<T> response, BiConsumer<T, Long> receiver) {
        run.faults.requireAlive();
        boolean sync = run.config.flush().mode() == FlushMode.SYNC_FLUSH;
        run.onResponse(response, (value, failure) -> {
            if (failure == null) {
                receiver.accept(value, sync ? ModelWrite.LONG_AGO : run.model.now());
            } else if (!String.valueOf(failure.getMessage()).contains("stopping") && !run.mayBeFull) {
                run.faults.requireDiskFault(failure);
            }
        });
        if (!response.isDone()) {
            background.finish(StoreTask.REPAIR);
        }
    }
}
