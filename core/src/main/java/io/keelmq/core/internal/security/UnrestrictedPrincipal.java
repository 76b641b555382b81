package io.keelmq.core.internal.security;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.session.Principal;
import java.util.Map;
import java.util.function.IntSupplier;

/** Allows everything. It stands for every client of a broker without authentication. */
enum UnrestrictedPrincipal implements Principal {
    INSTANCE;

    @Override
    public String user() {
        return "";
    }

    @Override
    public boolean isRestricted() {
        return false;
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
    public void requireReadOfFoundMessage(String topic) {}

    @Override
    public void requireDescribeTopic(String topic) {}

    @Override
    public void requireGroup(String group) {}

    @Override
    public void requireDescribeGroup(String group) {}

    @Override
    public void requireRole(Role role) {}

    @Override
    public void requireAdminAndAudit(Map<String, String> details) {}

    @Override
    public void requireSendRate(IntSupplier messages) {}
}
