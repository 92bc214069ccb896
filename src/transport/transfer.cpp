#include "transport/transfer.hpp"

#include "device/status.hpp"

namespace clfleet::transport {

Diagnosis diagnose(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const device::OpenClError& failure) {
        return {failure.what(), failure.status()};
    } catch (const PeerError& failure) {
        return {failure.what(), broken_status, true};
    } catch (const std::bad_alloc&) {
        return {"the host is out of memory", CL_OUT_OF_HOST_MEMORY};
    } catch (const std::exception& failure) {
        return {failure.what()};
    }
}

bool is_done(const Request& request) {
    return request->done;
}

cl_int status_of(const Request& request) {
    return request->status;
}

std::string error_of(const Request& request) {
    return diagnose(request->error).text;
}

} // namespace clfleet::transport
