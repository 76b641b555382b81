package io.keelmq.core.internal.groups;

import io.keelmq.core.internal.cluster.ClusterDirectory;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.RequestMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Divides a topic's queues among the members of a group that leaves rebalancing to the broker, and sets its mode. */
public final class AssignmentService {
    /** The queue id with which a member pops from all queues of a broker. */
    private static final int ANY_QUEUE = -1;

    /** {@code strategy} is {@code AVG} for runs of queues, or {@code AVG_BY_CIRCLE} for round robin. */
    public record AssignmentSpec(String group, String topic, String clientId, boolean broadcasting, String strategy) {}

    /** The queues of one member, and whether it is to pop or to pull them. */
    public record Assignment(List<QueueName> queues, boolean pop) {}

    private final TopicRegistry topics;
    private final GroupRegistry groups;
    private final GroupMembers members;
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final ClusterDirectory cluster;
    private final boolean popByDefault;

    public AssignmentService(
            TopicRegistry topics,
            GroupRegistry groups,
            GroupMembers members,
            MetadataStore metadata,
            MetadataWriter writer,
            ClusterDirectory cluster,
            boolean popByDefault) {
        this.topics = topics;
        this.groups = groups;
        this.members = members;
        this.metadata = metadata;
        this.writer = writer;
        this.cluster = cluster;
        this.popByDefault = popByDefault;
    }

    /** {@code sharedMembers} is how many other members' queues each member pops as well; 0 or less means all. */
    public CompletableFuture<Void> setMode(
            Session session, String group, String topic, boolean pop, int sharedMembers) {
        session.principal()
                .requireAdminAndAudit(Map.of(
                        "consumerGroup",
                        group,
                        "topic",
                        topic,
                        "mode",
                        pop ? "POP" : "PULL",
                        "popShareQueueNum",
                        Integer.toString(sharedMembers)));
        groups.checkName(group, session.nameRule());
        if (topic.startsWith(Names.RETRY_PREFIX)) {
            throw new BrokerException(Status.FORBIDDEN, "a retry topic is always pulled");
        }
        RequestMode mode = new RequestMode(group, topics.require(topic).name(), pop, sharedMembers);
        return writer.submit(() -> metadata.putRequestMode(mode));
    }

    /** Completes with the member's share of the queues of all brokers, or empty if it should keep what it has. */
    public CompletableFuture<Optional<Assignment>> assign(Session session, AssignmentSpec spec) {
        session.principal().requireGroup(spec.group());
        session.principal().requireRead(spec.topic());
        List<String> clients = members.peersOf(spec.group(), session.connection());
        if (Names.storedTopicProblem(spec.topic()).isPresent()
                || !(spec.broadcasting() || clients.contains(spec.clientId()))) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return cluster.queuesOf(spec.topic())
                .thenApply(
                        brokers -> brokers.isEmpty() ? Optional.empty() : Optional.of(divide(spec, clients, brokers)));
    }

    private Assignment divide(
            AssignmentSpec spec, List<String> clients, List<ClusterDirectory.ReadableQueues> brokers) {
        RequestMode mode = metadata.requestMode(spec.group(), spec.topic());
        boolean pop = !spec.broadcasting()
                && !spec.topic().startsWith(Names.RETRY_PREFIX)
                && (mode == null ? popByDefault : mode.pop());
        int shared = pop && mode != null ? mode.sharedMembers() : 0;
        boolean anyQueue = pop && (shared <= 0 || shared >= clients.size() - 1);
        List<QueueName> queues = brokers.stream()
                .filter(broker -> broker.count() > 0)
                .flatMap(broker -> (anyQueue ? IntStream.of(ANY_QUEUE) : IntStream.range(0, broker.count()))
                        .mapToObj(id -> new QueueName(spec.topic(), broker.broker(), id)))
                .toList();
        if (anyQueue || spec.broadcasting()) {
            return new Assignment(queues, pop);
        }
        int member = clients.indexOf(spec.clientId());
        IntStream indexes = IntStream.range(0, queues.size());
        if (pop && clients.size() > queues.size()) { // members share queues, so that none is left without work
            indexes = indexes.filter(index -> index == member % queues.size());
        } else {
            boolean roundRobin = isRoundRobin(spec.strategy());
            indexes = indexes.filter(index ->
                    Math.floorMod(ownerOf(index, queues.size(), clients.size(), roundRobin) - member, clients.size())
                            <= shared);
        }
        return new Assignment(indexes.mapToObj(queues::get).toList(), pop);
    }

    private static boolean isRoundRobin(String strategy) {
        if (!strategy.equals("AVG") && !strategy.equals("AVG_BY_CIRCLE")) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT, "the broker divides queues by AVG or AVG_BY_CIRCLE only");
        }
        return strategy.equals("AVG_BY_CIRCLE");
    }

    /** When runs of queues do not come out even, the first members get one queue more. */
    private static int ownerOf(int index, int queues, int clients, boolean roundRobin) {
        if (roundRobin) {
            return index % clients;
        }
        int share = queues / clients;
        int inLongerRuns = queues % clients * (share + 1);
        return index < inLongerRuns ? index / (share + 1) : queues % clients + (index - inLongerRuns) / share;
    }
}
