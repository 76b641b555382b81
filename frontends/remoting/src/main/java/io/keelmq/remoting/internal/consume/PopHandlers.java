package io.keelmq.remoting.internal.consume;

import io.keelmq.core.internal.pop.AckService;
import io.keelmq.core.internal.pop.LeaseId;
import io.keelmq.core.internal.pop.PopService;
import io.keelmq.core.internal.pop.PopSpec;
import io.keelmq.core.internal.session.RequestWeight;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.body.BatchAck;
import io.keelmq.protocol.internal.frame.Fields;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.LeaseRequest;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopRequest;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import java.util.stream.Stream;

/** Serves the pops of one event loop, their acknowledgements, and changes of the invisible time. */
public record PopHandlers(PopService pops, AckService acks, String brokerName) {
    public void addTo(HandlerTable handlers) {
        handlers.add(RequestCode.POP, this::pop)
                .add(RequestCode.ACK, this::ack)
                .add(RequestCode.BATCH_ACK, this::batchAck)
                .add(RequestCode.CHANGE_INVISIBLE_TIME, this::changeInvisibleTime);
    }

    private void pop(Request request) {
        PopRequest pop = PopRequest.decode(request.frame());
        PopSpec spec = new PopSpec(
                pop.group(),
                pop.subscription(),
                pop.queueId(),
                pop.maxMessages(),
                pop.invisibleMillis(),
                pop.pollMillis(),
                pop.fromStart(),
                pop.ordered(),
                pop.attemptId());
        pops.pop(
                request.session(),
                spec,
                request.frame().isOneWay() ? null : new PopResponder(request.responder(), spec, brokerName));
    }

    private void ack(Request request) {
        request.respondWhen(
                acks.acknowledge(request.session(), leaseIn(request.frame())),
                RequestWeight.LIGHT,
                done -> Frame.success());
    }

    private void batchAck(Request request) {
        Stream<LeaseId> leases = BatchAck.decode(request.jsonBody()).stream().flatMap(PopHandlers::leasesIn);
        request.respondWhen(
                acks.acknowledgeAll(request.session(), leases), RequestWeight.HEAVY, done -> Frame.success());
    }

    private static Stream<LeaseId> leasesIn(BatchAck ack) {
        String topic = ack.source().topicFor(ack.group(), ack.topic());
        return ack.offsets().stream()
                .mapToObj(bit -> new LeaseId(
                        ack.group(),
                        topic,
                        ack.queueId(),
                        ack.firstOffset() + bit,
                        ack.popTimeMillis(),
                        ack.ordered()));
    }

    private void changeInvisibleTime(Request request) {
        Fields fields = request.frame();
        LeaseId lease = leaseIn(fields);
        request.respondWhen(
                acks.changeInvisibleTime(
                        request.principal(), lease, fields.int64("invisibleTime"), !fields.bool("suspend", false)),
                RequestWeight.LIGHT,
                changed -> Frame.success()
                        .field("popTime", changed.popTimeMillis())
                        .field("invisibleTime", changed.invisibleMillis())
                        .field("reviveQid", PopHandle.reviveQueue(lease.ordered())));
    }

    private static LeaseId leaseIn(Fields fields) {
        LeaseRequest named = LeaseRequest.decode(fields);
        PopHandle handle = PopHandle.decode(named.handle(), named.offset());
        // A client that does not know the retry marker 2 names the popped topic instead of its retry topic.
        String topic = handle.source() == PopSource.RETRIES
                        && Names.parsePopRetryTopic(named.topic()).isEmpty()
                ? Names.popRetryTopic(named.group(), named.topic())
                : named.topic();
        return new LeaseId(
                named.group(), topic, named.queueId(), handle.offset(), handle.popTimeMillis(), handle.ordered());
    }
}
