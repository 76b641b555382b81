package io.keelmq.core.internal.doctor;

import io.keelmq.core.internal.groups.GroupMembers;
import io.keelmq.core.internal.inspect.AdminExecutor;
import io.keelmq.core.internal.inspect.LagCalculator;
import io.keelmq.core.internal.inspect.QueueProgress;
import io.keelmq.core.internal.stats.TopicRates;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.StoreMonitor;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.TopicConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks for the doctor whether consumer groups are stuck, idle, outside their queues, or about to lose unread
 * messages.
 */
public record GroupChecks(
        LagCalculator lag,
        GroupMembers members,
        TopicRegistry topics,
        TopicRates rates,
        StoreMonitor store,
        MessageReader reader) {
    private static final Duration STALL = Duration.ofMinutes(2);

    List<DoctorFinding> examine() {
        rates.sample();
        List<List<QueueProgress>> all = new ArrayList<>();
        lag.topicsByGroup()
                .forEach((group, names) -> names.stream()
                        .filter(topic -> lag.isMonitored(group))
                        .map(topic -> lag.of(group, topic))
                        .filter(ofTopic -> !ofTopic.isEmpty())
                        .forEach(all::add));
        Map<OffsetKey, Duration> ages =
                lag.agesOf(all.stream().flatMap(List::stream).toList());
        List<DoctorFinding> findings = new ArrayList<>();
        for (List<QueueProgress> ofTopic : all) {
            outOfRange(ofTopic).ifPresent(findings::add);
            unreachable(ofTopic).or(() -> stalled(ofTopic)).ifPresent(findings::add);
            expiring(ofTopic, ages).ifPresent(findings::add);
        }
        for (String group : members.groups()) {
            if (members.disagree(group)) {
                findings.add(new DoctorFinding(
                        "subscription-conflict",
                        false,
                        "The members of group " + group
                                + " subscribe differently. Each subscription reads the queues by itself, and may wait for the others.",
                        "Finish the deploy, or give each application its own group. See who differs: bin/admin.sh group describe "
                                + DoctorFinding.quote(group)));
            }
        }
        return findings;
    }

    private static String reset(OffsetKey key) {
        return "bin/admin.sh group reset " + DoctorFinding.quote(key.group()) + " --topic "
                + DoctorFinding.quote(key.topic());
    }

    private static String where(OffsetKey key) {
        return "queue " + key.queueId() + " of " + key.topic();
    }

    private Optional<DoctorFinding> outOfRange(List<QueueProgress> ofTopic) {
        for (QueueProgress progress : ofTopic) {
            OffsetKey key = progress.key();
            long offset = progress.committed().orElse(progress.start());
            if (offset < progress.start() || offset > progress.end()) {
                boolean beyond = offset > progress.end();
                return Optional.of(new DoctorFinding(
                        "offset-out-of-range",
                        beyond,
                        "Group " + key.group() + " is at offset " + offset + " of " + where(key) + ", which runs from "
                                + progress.start() + " to " + progress.end()
                                + (beyond
                                        ? ". It will skip what arrives until it next pulls."
                                        : ". What lay between has expired or was purged, unread."),
                        reset(key) + " --queue " + key.queueId() + " --to " + (beyond ? "latest" : "earliest")));
            }
        }
        return Optional.empty();
    }

    private Optional<DoctorFinding> unreachable(List<QueueProgress> ofTopic) {
        OffsetKey key = ofTopic.get(0).key();
        TopicConfig topic = topics.find(key.topic());
        int readQueues = topic == null ? Integer.MAX_VALUE : topic.readQueues();
        List<QueueProgress> beyond = ofTopic.stream()
                .filter(progress -> progress.key().queueId() >= readQueues && progress.lag() > 0)
                .toList();
        if (topic == null || beyond.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new DoctorFinding(
                "queues-unlisted",
                true,
                "Group " + key.group() + " has not read " + LagCalculator.lagOf(beyond) + " message(s) of "
                        + key.topic()
                        + " in queues from " + readQueues + " up, which its consumers do not see: readQueueNums is "
                        + readQueues + ".",
                "bin/admin.sh topic update " + DoctorFinding.quote(key.topic()) + " --queues "
                        + topics.queueCount(topic)));
    }

    private Optional<DoctorFinding> stalled(List<QueueProgress> ofTopic) {
        QueueProgress worst = Collections.max(ofTopic, Comparator.comparing(progress -> rates.stallOf(progress.key())));
        OffsetKey key = worst.key();
        Duration stall = rates.stallOf(key);
        if (stall.compareTo(STALL) < 0 || worst.lag() == 0) {
            return Optional.empty();
        }
        if (members.countRunning(key.group()) == 0) {
            return Optional.of(new DoctorFinding(
                    "consumer-idle",
                    false,
                    "Group " + key.group() + " has no member, and " + LagCalculator.lagOf(ofTopic) + " message(s) of "
                            + key.topic() + " have waited for over " + DoctorFinding.show(stall) + ".",
                    "Start its application. If it is no longer used: bin/admin.sh group delete "
                            + DoctorFinding.quote(key.group())));
        }
        return Optional.of(new DoctorFinding(
                "consumer-stuck",
                true,
                "Group " + key.group() + " runs, but has stood at offset " + worst.next() + " of " + where(key)
                        + " for " + DoctorFinding.show(stall) + ", with " + worst.lag()
                        + " message(s) to go. A handler may hang on that message.",
                "Look at it with: bin/admin.sh message --topic " + DoctorFinding.quote(key.topic()) + " --queue "
                        + key.queueId() + " --offset " + worst.next() + " ; to skip it: " + reset(key) + " --queue "
                        + key.queueId() + " --offset " + (worst.next() + 1)
                        + " ; a handler that hangs also needs a restart of its application"));
    }

    private Optional<DoctorFinding> expiring(List<QueueProgress> ofTopic, Map<OffsetKey, Duration> ages) {
        QueueProgress oldest = Collections.max(
                ofTopic, Comparator.comparing(progress -> ages.getOrDefault(progress.key(), Duration.ZERO)));
        OffsetKey key = oldest.key();
        Duration age = ages.get(key);
        if (age == null) {
            return Optional.empty();
        }
        RetentionPolicy policy = store.retention().policy();
        Optional<Duration> own = Optional.ofNullable(topics.find(key.topic())).flatMap(TopicConfig::retention);
        Duration kept = own.orElse(policy.maxAge());
        String unread = "Group " + key.group() + " has not read messages of " + key.topic() + " that ";
        if (age.compareTo(kept.multipliedBy(3).dividedBy(4)) >= 0) {
            long hours = 2 * Math.max(1, Math.max(kept.toHours(), age.toHours()));
            List<String> commands = new ArrayList<>();
            if (hours > policy.maxAge().toHours()) {
                commands.add("bin/admin.sh config set fileReservedTime " + hours);
            }
            if (own.isPresent()) {
                commands.add("bin/admin.sh topic update " + DoctorFinding.quote(key.topic()) + " --retention-hours "
                        + hours);
            }
            return Optional.of(new DoctorFinding(
                    "unread-expiring",
                    true,
                    unread + "are " + DoctorFinding.show(age) + " old, and they are kept for "
                            + DoctorFinding.show(kept) + ".",
                    "Let the group catch up, and keep them longer meanwhile: " + String.join(", then ", commands)));
        }
        if (policy.maxLogBytes() < Long.MAX_VALUE && bytesBehind(oldest) >= policy.maxLogBytes() / 4 * 3) {
            return Optional.of(new DoctorFinding(
                    "unread-expiring",
                    true,
                    unread + "lie in the oldest quarter of what maxLogBytes allows.",
                    "Let the group catch up, and keep more meanwhile: bin/admin.sh config set maxLogBytes "
                            + Math.max(1, policy.maxLogBytes() >> 19) + "MiB"));
        }
        return Optional.empty();
    }

    private long bytesBehind(QueueProgress progress) {
        return AdminExecutor.within(
                        Duration.ofMillis(100),
                        reader.copyRecords(
                                progress.key().topic(), progress.key().queueId(), progress.next(), 1))
                .stream()
                .flatMap(List::stream)
                .mapToLong(
                        record -> store.log().written() - RecordView.of(record).position())
                .findFirst()
                .orElse(0);
    }
}
