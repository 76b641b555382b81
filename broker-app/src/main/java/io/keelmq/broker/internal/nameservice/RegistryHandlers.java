package io.keelmq.broker.internal.nameservice;

import io.keelmq.broker.internal.network.Request;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.util.Map;

/** What other brokers, and operators, tell this name service. {@code own} is the broker in this process. */
public record RegistryHandlers(Registry registry, BrokerIdentity own, Directions directions) {
    public void register(Request request) {
        BrokerRegistration registration = BrokerRegistration.decode(request.frame(), request.jsonBody());
        BrokerIdentity who = registration.broker();
        if (who.name().equals(own.name())) {
            directions.whenUpToDate(same -> acceptIfOwn(same, who)).handle(request);
            return;
        }
        if (registry.versionOf(who) == null) {
            request.caller().requireChange(Map.of("brokerName", who.name(), "brokerAddr", who.address()));
        }
        registry.register(request.connection(), registration);
        request.answer(Frame.success());
    }

    private void acceptIfOwn(Request request, BrokerIdentity who) {
        if (!directions.isOwn(who.address())) {
            throw new ProtocolException(
                    ResponseCode.SYSTEM_ERROR,
                    "the name service's own broker is called " + own.name() + " too; give each its own brokerName");
        }
        request.answer(Frame.success());
    }

    public void unregister(Request request) {
        registry.unregister(BrokerIdentity.decode(request.frame()));
        request.answer(Frame.success());
    }

    public void heartbeat(Request request) {
        registry.heardFrom(BrokerIdentity.decode(request.frame()));
        request.answer(Frame.success());
    }

    public void compareVersion(Request request) {
        BrokerIdentity who = BrokerIdentity.decode(request.frame());
        DataVersion asked = DataVersion.decode(request.jsonBody());
        registry.heardFrom(who);
        DataVersion known =
                who.name().equals(own.name()) && directions.isOwn(who.address()) ? asked : registry.versionOf(who);
        request.answer(Frame.success()
                .field("changed", !asked.equals(known))
                .body(known == null ? new byte[0] : known.encode()));
    }

    public void replicas(Request request) {
        String name = request.frame().text("brokerName");
        BrokerData none = new BrokerData(request.frame().text("clusterName"), name, Map.of());
        BrokerData broker = registry.brokers().stream()
                .filter(each -> each.brokerName().equals(name))
                .findAny()
                .orElse(none);
        request.answer(Frame.success().body(JsonBody.encode(Map.of("brokerMemberGroup", broker.toJson()))));
    }

    /** The broker in this process needs none of this: its route went with its topic. */
    public void deleteRoute(Request request) {
        String cluster = request.frame().text("clusterName", "");
        registry.deleteRoute(TopicRequest.decode(request.frame()).topic(), cluster.isEmpty() ? null : cluster);
        request.answer(Frame.success());
    }

    public void closeToWrites(Request request) {
        request.answer(Frame.success().field("wipeTopicCount", setWritable(request, false)));
    }

    public void openToWrites(Request request) {
        request.answer(Frame.success().field("addTopicCount", setWritable(request, true)));
    }

    private int setWritable(Request request, boolean writable) {
        String name = request.frame().text("brokerName");
        if (name.equals(own.name())) {
            throw new ProtocolException(
                    ResponseCode.SYSTEM_ERROR,
                    "the routes of this name service's own broker follow its brokerPermission; set that");
        }
        return registry.setWritable(name, writable);
    }
}
