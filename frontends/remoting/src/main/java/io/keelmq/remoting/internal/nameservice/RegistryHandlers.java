package io.keelmq.remoting.internal.nameservice;

import io.keelmq.common.internal.users.Role;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.BrokerData;
import io.keelmq.protocol.internal.body.BrokerRegistration;
import io.keelmq.protocol.internal.body.DataVersion;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.BrokerIdentity;
import io.keelmq.protocol.internal.request.TopicRequest;
import io.keelmq.remoting.internal.connection.HandlerTable;
import io.keelmq.remoting.internal.connection.Request;
import io.keelmq.remoting.internal.connection.RequestHandler;
import java.util.Map;

/**
 * Serves other brokers and operators as a name server: registrations, heartbeats and changes of routes. All need an
 * administrator, because whoever registers receives other clients' messages.
 */
public record RegistryHandlers(BrokerRegistry registry, BrokerIdentity own, LeaderDirectory leader) {
    public void addTo(HandlerTable handlers) {
        Map.<Integer, RequestHandler>of(
                        RequestCode.REGISTER_BROKER, this::register,
                        RequestCode.UNREGISTER_BROKER, this::unregister,
                        RequestCode.BROKER_HEARTBEAT, this::heartbeat,
                        RequestCode.COMPARE_VERSION, this::compareVersion,
                        RequestCode.REPLICAS_OF_BROKER, this::replicas,
                        RequestCode.DELETE_ROUTE, this::deleteRoute,
                        RequestCode.WIPE_WRITE_PERMISSION, request -> setWritable(request, false, "wipeTopicCount"),
                        RequestCode.ADD_WRITE_PERMISSION, request -> setWritable(request, true, "addTopicCount"))
                .forEach((code, handler) -> handlers.add(code, request -> {
                    request.principal().requireRole(Role.ADMIN);
                    handler.handle(request);
                }));
    }

    private static void audit(Request request, BrokerIdentity broker) {
        request.principal().requireAdminAndAudit(Map.of("brokerName", broker.name(), "brokerAddr", broker.address()));
    }

    private void register(Request request) {
        BrokerRegistration registration = BrokerRegistration.decode(request.frame(), request.jsonBody());
        BrokerIdentity broker = registration.broker();
        if (broker.name().equals(own.name())) {
            leader.whenUpToDate(same -> acceptIfOwn(same, broker)).handle(request);
            return;
        }
        if (registry.versionOf(broker) == null) { // brokers repeat their registration, and only the first is audited
            audit(request, broker);
        }
        registry.register(request.connection(), registration);
        request.respond(Frame.success());
    }

    private void acceptIfOwn(Request request, BrokerIdentity broker) {
        if (!leader.isOwn(broker.address())) {
            throw new ProtocolException(
                    ResponseCode.SYSTEM_ERROR,
                    "the name service's own broker is called " + own.name() + " too; give each its own brokerName");
        }
        request.respond(Frame.success());
    }

    private void unregister(Request request) {
        BrokerIdentity broker = BrokerIdentity.decode(request.frame());
        audit(request, broker);
        registry.unregister(broker);
        request.respond(Frame.success());
    }

    private void heartbeat(Request request) {
        registry.heardFrom(BrokerIdentity.decode(request.frame()));
        request.respond(Frame.success());
    }

    private void compareVersion(Request request) {
        BrokerIdentity broker = BrokerIdentity.decode(request.frame());
        DataVersion asked = DataVersion.decode(request.jsonBody());
        registry.heardFrom(broker);
        DataVersion known =
                broker.name().equals(own.name()) && leader.isOwn(broker.address()) ? asked : registry.versionOf(broker);
        request.respond(Frame.success()
                .field("changed", !asked.equals(known))
                .body(known == null ? new byte[0] : known.encode()));
    }

    private void replicas(Request request) {
        String name = request.frame().text("brokerName");
        BrokerData none = new BrokerData(request.frame().text("clusterName"), name, Map.of());
        BrokerData broker = registry.brokers().stream()
                .filter(each -> each.brokerName().equals(name))
                .findAny()
                .orElse(none);
        request.respond(Frame.success().body(JsonBody.encode(Map.of("brokerMemberGroup", broker.toJson()))));
    }

    /** This concerns other brokers only. The route of the broker in this process disappears with its topic. */
    private void deleteRoute(Request request) {
        String topic = TopicRequest.decode(request.frame()).topic();
        String cluster = request.frame().text("clusterName", "");
        request.principal().requireAdminAndAudit(Map.of("topic", topic, "clusterName", cluster));
        registry.deleteRoute(topic, cluster.isEmpty() ? null : cluster);
        request.respond(Frame.success());
    }

    private void setWritable(Request request, boolean writable, String countField) {
        String name = request.frame().text("brokerName");
        request.principal().requireAdminAndAudit(Map.of("brokerName", name));
        if (name.equals(own.name())) {
            throw new ProtocolException(
                    ResponseCode.SYSTEM_ERROR,
                    "the routes of this name service's own broker follow its brokerPermission; set that");
        }
        request.respond(Frame.success().field(countField, registry.setWritable(name, writable)));
    }
}
