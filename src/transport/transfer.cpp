#include "transport/transfer.hpp"

#include "device/status.hpp"

namespace clfleet::transport {

Diagnosis diagnose(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const device::OpenClError& failure) {
        return {failure.what(), failure.status(), false, true};
    } catch (const PeerError& failure) {
        return {failure.what(), broken_status, true, true};
    } catch (const Error& failure) {
        return {failure.what(), broken_status, false, true};
    } catch (const std::bad_alloc&) {
        return {"it is out of host memory. Give it more, or add ranks so that each holds less.", CL_OUT_OF_HOST_MEMORY};
    } catch (const std::exception& failure) {
        return {failure.what()};
    } catch (...) {
        return {"an exception that is no std::exception"};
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

Request failed_request(const std::exception_ptr& error) {
    auto request = std::make_shared<Transfer>();
    request->error = error;
    request->status = diagnose(error).status;
    request->done = true;
    return request;
}

} // namespace clfleet::transport
