// The doctor's part of Admin.
#include "admin/impl.h"
#include "doctor/doctor.h"

namespace topicconf {

Result<Examination> Admin::examine(const ExamineOptions& options) {
  return impl_->repeat([&] { return doctor::examine_with_agents(impl_->context(), options); });
}

Result<void> Admin::repair(const Repairs& repairs, const WriteOptions& options, const Progress& progress) {
  return impl_->run(doctor::repair(impl_->context(), repairs, options, progress));
}

Result<void> Admin::undo_repairs(const Repairs& repairs, const WriteOptions& options) {
  return impl_->run(doctor::undo_repairs(impl_->context(), repairs, options));
}

Result<WriteReport> Admin::reannounce(const std::vector<std::string>& topics, std::size_t per_second,
                                      const WriteOptions& options, const Progress& progress) {
  if (per_second == 0) return Error(ErrorCode::kInvalidArgument, "the rate is 0", "use 1 or more");
  return impl_->run(doctor::reannounce(impl_->context(), topics, per_second, options, progress));
}

Result<std::vector<ZnodeEdit>> Admin::plan_undo_repairs(const Repairs& repairs) {
  return impl_->repeat([&] { return doctor::plan_undo_repairs(impl_->context(), repairs); });
}

}  // namespace topicconf
