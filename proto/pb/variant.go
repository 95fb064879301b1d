package pb

import "slices"

// VariantOf returns the variant whose trial a blackboard is.
func (r *Run) VariantOf(board *Blackboard) *Variant { return r.GetVariants()[board.GetVariant()] }

// FromFile reports whether the variant's queries were made elsewhere. No worker runs its trials.
func (v *Variant) FromFile() bool { return v.GetAnswersFile() != "" }

// ModelFor returns the model that a role of a variant calls, or nil if it calls none.
func (r *Run) ModelFor(variant *Variant, role string) *Model {
	if index, ok := variant.GetModels()[role]; ok {
		return r.GetModels()[index]
	}
	return nil
}

// ModelsOf returns the models that a variant calls, each once, in the order of its roles.
func (r *Run) ModelsOf(variant *Variant) (models []*Model) {
	for _, role := range variant.GetRoles() {
		if model := r.ModelFor(variant, role); model != nil && !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return models
}

// ModelNames returns the names of the run's models, each once.
func (r *Run) ModelNames() (names []string) {
	for _, model := range r.GetModels() {
		if !slices.Contains(names, model.GetName()) {
			names = append(names, model.GetName())
		}
	}
	return names
}

// Roles returns the roles of all the run's variants, each once.
func (r *Run) Roles() (roles []string) {
	for _, variant := range r.GetVariants() {
		for _, role := range variant.GetRoles() {
			if !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// SpentOnProbes returns the known usage of the calls that tried the run's models before it began.
func (r *Run) SpentOnProbes() *Usage {
	spent := &Usage{}
	for _, model := range r.GetModels() {
		for _, exchange := range model.GetWire().GetProbe() {
			spent.Add(exchange.GetUsage())
		}
	}
	return spent
}
