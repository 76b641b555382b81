package io.keelmq.broker.internal.security;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.common.internal.users.Role;
import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import java.util.Map;
import java.util.function.IntSupplier;

/** A user that has signed in, for one request. */
record Permit(Account account, Reach reach, int defaultSendRate, AuditLog audit, Origin origin) implements Caller {
    @Override
    public String user() {
        return account.user().name();
    }

    @Override
    public boolean mayPublish(String topic) {
        return reach.mayPublish(topic);
    }

    @Override
    public void requirePublish(String topic) {
        require(reach.mayPublish(topic), "publish to the topic", topic);
    }

    @Override
    public void requireRead(String topic) {
        require(reach.mayRead(topic), "subscribe to the topic", topic);
    }

    @Override
    public void requireFound(String topic) {
        if (!reach.mayRead(topic)) {
            audit.refused(user(), origin, "may not subscribe to the topic " + topic);
            throw new ProtocolException(
                    ResponseCode.NO_PERMISSION,
                    "the user " + user() + " may not subscribe to the topic of this message");
        }
    }

    @Override
    public void requireSight(String topic) {
        require(
                reach.hasRole(Role.MONITOR) || reach.mayPublish(topic) || reach.mayRead(topic),
                "publish or subscribe to the topic",
                topic);
    }

    @Override
    public void requireGroup(String group) {
        require(reach.mayJoin(group), "use the group", group);
    }

    @Override
    public void requireSightOfGroup(String group) {
        require(reach.hasRole(Role.MONITOR) || reach.mayJoin(group), "use the group", group);
    }

    @Override
    public void requireRole(Role role) {
        require(reach.hasRole(role), "do this without the role", role.toString());
    }

    @Override
    public void requireChange(Map<String, String> details) {
        requireRole(Role.ADMIN);
        audit.change(user(), origin, details);
    }

    @Override
    public void requireRate(IntSupplier messages) {
        int own = account.rules().sendRate();
        int rate = own > 0 ? own : defaultSendRate;
        if (rate > 0 && !account.sends().take(messages.getAsInt(), rate)) {
            throw refuse(
                    ResponseCode.SYSTEM_BUSY,
                    "may send %d messages a second (%s), and has used up the next %d ms"
                            .formatted(
                                    rate,
                                    own > 0 ? "sendRate" : "maxSendRatePerUser",
                                    account.sends().millisUntilNext(rate)));
        }
    }

    private void require(boolean allowed, String action, String name) {
        if (!allowed) {
            throw refuse(
                    ResponseCode.NO_PERMISSION,
                    "may not " + action + " "
                            + (Names.topicProblem(name).isEmpty() ? name : "with this name, which is not a legal one"));
        }
    }

    private ProtocolException refuse(int code, String cause) {
        audit.refused(user(), origin, cause);
        return new ProtocolException(code, "the user " + user() + " " + cause);
    }
}
