package io.keelmq.broker.internal.network;

import io.keelmq.common.internal.users.Role;
import java.util.Map;
import java.util.function.IntSupplier;

/** May do everything. */
final class Anyone implements Caller {
    @Override
    public String user() {
        return "";
    }

    @Override
    public boolean mayPublish(String topic) {
        return true;
    }

    @Override
    public void requirePublish(String topic) {}

    @Override
    public void requireRead(String topic) {}

    @Override
    public void requireFound(String topic) {}

    @Override
    public void requireSight(String topic) {}

    @Override
    public void requireGroup(String group) {}

    @Override
    public void requireSightOfGroup(String group) {}

    @Override
    public void requireRole(Role role) {}

    @Override
    public void requireChange(Map<String, String> details) {}

    @Override
    public void requireRate(IntSupplier messages) {}
}
