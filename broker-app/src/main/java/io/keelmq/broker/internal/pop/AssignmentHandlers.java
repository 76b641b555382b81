package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.nameservice.Cluster;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.AssignmentRequest;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.RequestModeRequest;
import io.keelmq.protocol.internal.body.TopicRoute;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.stream.IntStream;

/** Divides queues for the groups that leave it to the broker. */
public record AssignmentHandlers(
        Topics topics,
        Members members,
        MetadataStore metadata,
        MetadataWriter writer,
        Cluster cluster,
        boolean popByDefault) {
    private static final int ANY_QUEUE = -1;

    public void setMode(Request request) {
        RequestModeRequest set = RequestModeRequest.decode(request.jsonBody());
        Names.groupProblem(set.group()).ifPresent(problem -> {
            throw new ProtocolException(ResponseCode.INVALID_PARAMETER, problem);
        });
        if (set.topic().startsWith(Names.RETRY_PREFIX)) {
            throw new ProtocolException(ResponseCode.NO_PERMISSION, "a retry topic is always pulled");
        }
        RequestMode mode =
                new RequestMode(set.group(), topics.require(set.topic()).name(), set.pop(), set.popShareQueueNum());
        request.answerWhen(
                writer.submit(() -> metadata.putRequestMode(mode)), Weight.EXCLUSIVE, done -> Frame.success());
    }

    /** A client asks one broker, and gets its share of the queues of all. */
    public void assign(Request request) {
        AssignmentRequest ask = AssignmentRequest.decode(request.jsonBody());
        List<String> clients = members.peersOf(ask.group(), request.connection());
        if (Names.topicProblem(ask.topic()).isPresent() || (!clients.contains(ask.clientId()) && !ask.broadcasting())) {
            request.answer(Frame.success().body(AssignmentRequest.encodeUnchangedResponse()));
            return;
        }
        request.answerWhen(
                cluster.queuesOf(ask.topic()),
                Weight.HEAVY,
                route -> Frame.success()
                        .body(
                                route.isEmpty()
                                        ? AssignmentRequest.encodeUnchangedResponse()
                                        : assignment(ask, clients, route)));
    }

    private byte[] assignment(AssignmentRequest ask, List<String> clients, List<TopicRoute.Queues> route) {
        RequestMode mode = metadata.requestMode(ask.group(), ask.topic());
        boolean pop = !ask.broadcasting()
                && !ask.topic().startsWith(Names.RETRY_PREFIX)
                && (mode == null ? popByDefault : mode.pop());
        int shared = pop && mode != null ? mode.sharedMembers() : 0;
        boolean anyQueue = pop && (shared <= 0 || shared >= clients.size() - 1);
        List<MessageQueue> queues = route.stream()
                .filter(broker -> (broker.perm() & TopicConfig.PERM_READ) != 0 && broker.readQueues() > 0)
                .flatMap(broker -> (anyQueue ? IntStream.of(ANY_QUEUE) : IntStream.range(0, broker.readQueues()))
                        .mapToObj(id -> new MessageQueue(ask.topic(), broker.brokerName(), id)))
                .toList();
        if (anyQueue || ask.broadcasting()) {
            return AssignmentRequest.encodeResponse(queues, pop);
        }
        int member = clients.indexOf(ask.clientId());
        IntStream indexes = IntStream.range(0, queues.size());
        if (pop && clients.size() > queues.size()) { // nobody is left without work
            indexes = indexes.filter(index -> index == member % queues.size());
        } else {
            boolean roundRobin = isRoundRobin(ask.strategy());
            indexes = indexes.filter(index ->
                    Math.floorMod(ownerOf(index, queues.size(), clients.size(), roundRobin) - member, clients.size())
                            <= shared);
        }
        return AssignmentRequest.encodeResponse(indexes.mapToObj(queues::get).toList(), pop);
    }

    private static boolean isRoundRobin(String strategy) {
        if (!strategy.equals("AVG") && !strategy.equals("AVG_BY_CIRCLE")) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "the broker divides queues by AVG or AVG_BY_CIRCLE only");
        }
        return strategy.equals("AVG_BY_CIRCLE");
    }

    /** In runs, the first members get one queue more. */
    private static int ownerOf(int index, int queues, int clients, boolean roundRobin) {
        int share = queues / clients;
        int inLongerRuns = queues % clients * (share + 1);
        if (roundRobin) {
            return index % clients;
        }
        return index < inLongerRuns ? index / (share + 1) : queues % clients + (index - inLongerRuns) / share;
    }
}
