package io.keelmq.broker.internal.pop;

import io.keelmq.broker.internal.groups.Members;
import io.keelmq.broker.internal.metadata.MetadataWriter;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.broker.internal.network.Weight;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.AssignmentRequest;
import io.keelmq.protocol.internal.body.MessageQueue;
import io.keelmq.protocol.internal.body.RequestModeRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.metadata.Metadata;
import io.keelmq.store.internal.state.RequestMode;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.List;
import java.util.stream.IntStream;

/** Divides queues for the groups that leave it to the broker. */
public record AssignmentHandlers(
        Topics topics,
        Members members,
        Metadata metadata,
        MetadataWriter writer,
        String brokerName,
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
                new RequestMode(set.group(), topics.require(set.topic()).name(), set.pop(), set.sharedMembers());
        request.answerWhen(
                writer.submit(() -> metadata.putRequestMode(mode)), Weight.EXCLUSIVE, done -> Frame.success());
    }

    public void assign(Request request) {
        AssignmentRequest ask = AssignmentRequest.decode(request.jsonBody());
        TopicConfig topic = topics.find(ask.topic());
        List<String> clients = members.peersOf(ask.group(), request.connection());
        int member = clients.indexOf(ask.clientId());
        if (topic == null || (member < 0 && !ask.broadcasting())) {
            request.answer(Frame.success().body(AssignmentRequest.noAnswer()));
            return;
        }
        RequestMode mode = metadata.requestMode(ask.group(), ask.topic());
        boolean pop = !ask.broadcasting()
                && !ask.topic().startsWith(Names.RETRY_PREFIX)
                && (mode == null ? popByDefault : mode.pop());
        int shared = pop && mode != null ? mode.sharedMembers() : 0;
        IntStream ids = IntStream.range(0, topic.readQueues());
        if (pop && (shared <= 0 || shared >= clients.size() - 1)) {
            ids = IntStream.of(ANY_QUEUE);
        } else if (pop && clients.size() > topic.readQueues()) { // nobody is left without work
            ids = ids.filter(id -> id == member % topic.readQueues());
        } else if (!ask.broadcasting()) {
            boolean roundRobin = isRoundRobin(ask.strategy());
            ids = ids.filter(id ->
                    Math.floorMod(ownerOf(id, topic.readQueues(), clients.size(), roundRobin) - member, clients.size())
                            <= shared);
        }
        request.answer(Frame.success()
                .body(AssignmentRequest.answer(
                        ids.mapToObj(id -> new MessageQueue(ask.topic(), brokerName, id))
                                .toList(),
                        pop)));
    }

    private static boolean isRoundRobin(String strategy) {
        if (!strategy.equals("AVG") && !strategy.equals("AVG_BY_CIRCLE")) {
            throw new ProtocolException(
                    ResponseCode.INVALID_PARAMETER, "the broker divides queues by AVG or AVG_BY_CIRCLE only");
        }
        return strategy.equals("AVG_BY_CIRCLE");
    }

    /** In runs, the first members get one queue more. */
    private static int ownerOf(int queueId, int queues, int clients, boolean roundRobin) {
        int share = queues / clients;
        int inLongerRuns = queues % clients * (share + 1);
        if (roundRobin) {
            return queueId % clients;
        }
        return queueId < inLongerRuns ? queueId / (share + 1) : queues % clients + (queueId - inLongerRuns) / share;
    }
}
